#include "training/known_words.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "augment/edit.h"
#include "grammar/each_slot.h"
#include "io/strings.h"

namespace espalier {
namespace {

/// Among more labelled rows than this, a word that only one has is more likely a slip of the
/// labeller than a way of asking.
constexpr int many_rows = 1000;
/// Fewer than this cannot show all the ways of asking that an earlier model has learnt.
constexpr int enough_rows = 50;

struct IntentWords {
  int rows = 0;
  int labelled_rows = 0;
  /// A template's word counts double, since it is no slip.
  TextMap<int> counts;
};

std::string spaced(const std::set<std::string>& words) {
  return join({words.begin(), words.end()}, " ");
}

std::set<std::string> words_in(std::string_view text) {
  const std::vector<std::string_view> words = split(text, ' ');
  return {words.begin(), words.end()};
}

/// `earlier`, and all that the list of words `rule` can say.
std::vector<std::string> with_phrases(const std::vector<std::string>& earlier,
                                      const Phrases& phrases, std::string_view rule) {
  std::set<std::string> all(earlier.begin(), earlier.end());
  for (const std::string& phrase : phrases.list(rule)) {
    all.insert(fold(phrase));
  }
  return {all.begin(), all.end()};
}

const std::string* find_words(const KnownWords& known, const std::string& domain,
                              const std::string& intent) {
  const auto intents = known.of_intents.find(domain);
  return intents == known.of_intents.end() || !intents->second.contains(intent)
             ? nullptr
             : &intents->second.at(intent);
}

bool has_intent(const Ontology* ontology, const std::string& domain, const std::string& intent) {
  const DomainSpec* found = ontology == nullptr ? nullptr : find_named(ontology->domains, domain);
  return found != nullptr && find_named(found->intents, intent) != nullptr;
}

struct WordUses {
  /// By domain and intent, the words outside values.
  std::map<std::pair<std::string, std::string>, IntentWords> by_intent;
  std::set<std::string> in_values;
};

WordUses count_words(const TrainingData& data) {
  WordUses uses;
  data.for_each_plain_row([&](const Record& row, const Utterance& tokens) {
    const bool is_drawn = row.source == RowSource::from_template;
    const auto count = [&](const Domain& domain, const Intent& intent, const Frame& values,
                           Offsets extent) {
      IntentWords& own = uses.by_intent[{domain.name, intent.name}];
      ++own.rows;
      own.labelled_rows += is_drawn ? 0 : 1;
      for (int at = 0; at < tokens.size(); ++at) {
        const std::string word(tokens.folded({at, at}));
        if (const Offsets place = tokens.offsets({at, at}); has_slot_at(values, place)) {
          uses.in_values.insert(word);
        } else if (extent.start <= place.start && place.end <= extent.end) {
          own.counts[word] += is_drawn ? 2 : 1;
        }
      }
    };
    for_each_request(row.frame, [&](const Domain& domain, const Intent& intent) {
      count(domain, intent, row.frame, {0, std::numeric_limits<int>::max()});
    });
    // A child has only the words of its slot.
    for_each_slot(row.frame, [&](const Domain& domain, const Intent&, const Slot& slot) {
      if (slot.child && slot.offsets) {
        count(domain, *slot.child, {{{domain.name, {*slot.child}}}}, *slot.offsets);
      }
    });
  });
  return uses;
}

}  // namespace

double novelty_of(const TrainingData& data) {
  const std::set<std::string> neutral = words_in(fold(join(data.phrases().list("neutral"), " ")));
  double rows = 1;
  double lone_words = 0;
  for (const auto& [names, own] : count_words(data).by_intent) {
    rows += own.labelled_rows;
    for (const auto& [word, count] : own.counts) {
      lone_words += count == 1 && !neutral.contains(word) ? 1 : 0;
    }
  }
  return 1 - std::exp(-lone_words / rows);
}

KnownWords learn_known_words(const TrainingData& data, const ModelInfo& info,
                             const Ontology* earlier) {
  const KnownWords& before = info.known_words;
  auto [by_intent, of_values] = count_words(data);
  const Vocabulary vocabulary(info.words);
  const std::vector<std::string> dictionary = dictionary_of(info);
  const std::set<std::string_view> common(dictionary.begin(), dictionary.end());
  // A word that is too rare for the vocabulary may be private, and the model has not learnt it.
  const auto may_be_stored = [&](const std::string& word) {
    return vocabulary.id(word) != Vocabulary::unknown || common.contains(word);
  };
  std::erase_if(of_values, [&](const std::string& word) {
    return vocabulary.id(word) == Vocabulary::unknown;
  });
  of_values.merge(words_in(before.of_values));

  KnownWords known{.of_values = spaced(of_values),
                   .general = spaced(data.phrases().words()),
                   .neutral = with_phrases(before.neutral, data.phrases(), "neutral"),
                   .repairs = with_phrases(before.repairs, data.phrases(), "repair"),
                   .denials = with_phrases(before.denials, data.phrases(), "denial")};
  for (const DomainSpec& domain : info.ontology.domains) {
    for (const IntentSpec& intent : domain.intents) {
      const IntentWords& own = by_intent[{domain.name, intent.name}];
      const std::string* inherited = find_words(before, domain.name, intent.name);
      if (inherited == nullptr && own.rows < enough_rows &&
          has_intent(earlier, domain.name, intent.name)) {
        continue;
      }
      std::set<std::string> words = words_in(inherited == nullptr ? "" : *inherited);
      for (const auto& [word, count] : own.counts) {
        if ((count > 1 || own.labelled_rows <= many_rows) && may_be_stored(word)) {
          words.insert(word);
        }
      }
      known.of_intents[domain.name][intent.name] = spaced(words);
    }
  }
  return known;
}

}  // namespace espalier

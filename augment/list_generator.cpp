#include "augment/list_generator.h"

#include <unicode/uchar.h>
#include <algorithm>
#include <array>
#include <ranges>
#include <set>

#include "augment/edit.h"
#include "augment/sample.h"
#include "grammar/each_slot.h"
#include "io/unicode.h"
#include "values/reader.h"

namespace espalier {
namespace {

/// Enough to draw from, however large the data.
constexpr std::size_t most_common_words = 100'000;
/// In tokens.
constexpr int longest_decoy = 3;

// An entry's frequency is its probability.
constexpr std::array word_counts = {1, 1, 1, 2, 2, 2, 2, 3, 3, 4, 5};
constexpr std::array word_gaps = {" ", " ", " ", " ",  " ",   " ",  " ", " ",   " ",  " ",
                                  " ", " ", "-", ", ", " & ", ". ", "'", "'s ", " 2 "};

/// Takes away what only describes the words of the slots called `name`, as TOPv2's `get contact`
/// does "my sister". A slot that takes no words by themselves keeps its child.
void drop_descriptions(Frame& frame, const std::string& name, const RuleIndex& rules) {
  for_each_slot(frame, [&](const Domain& domain, const Intent& intent, Slot& slot) {
    if (slot.name == name && rules.of(domain, intent, slot).span) {
      slot.child = {};
    }
  });
}

/// Takes away the slot at `offsets`, if its intent has another of that name. Returns whether it
/// did.
bool drop_one_of_several(Frame& frame, Offsets offsets) {
  std::size_t dropped = 0;
  for_each_intent(frame, [&](const Domain& /*domain*/, Intent& intent) {
    const auto slot = std::ranges::find(intent.slots, offsets, &Slot::offsets);
    if (slot != intent.slots.end() &&
        std::ranges::count(intent.slots, slot->name, &Slot::name) > 1) {
      intent.slots.erase(slot);
      ++dropped;
    }
  });
  return dropped > 0;
}

bool starts_with_letter(std::string_view text) {
  std::size_t at = 0;
  return u_isalpha(next_code_point(text, at));
}

}  // namespace

ListGenerator::ListGenerator(const std::vector<Record>& located, const Ontology& ontology,
                             std::optional<Slips> slips)
    : rules_(ontology),
      slips_(std::move(slips)),
      conjunction_(ValueReader::of(ontology.language).conjunction()) {
  std::set<std::string> words;
  std::set<std::string> values;
  const std::size_t stride = 1 + (10 * located.size() / most_common_words);
  for (std::size_t row = 0; const Record& record : located) {
    const Utterance text(record.input);
    for (int at = 0; row % stride == 0 && at < text.size(); ++at) {
      if (const std::string word(text.folded({at, at})); starts_with_letter(word)) {
        words.insert(common_words_.emplace_back(word));
      }
    }
    ++row;
    for_each_slot(record.frame, [&](const Domain& domain, const Intent& intent, const Slot& slot) {
      const std::string& value = *values.insert(fold(slot.value)).first;
      if (const ValueRule& rule = rules_.of(domain, intent, slot);
          rule.span && rule.types.empty()) {
        said_[slot.name].push_back(value);
      }
    });
  }
  all_words_.assign(words.begin(), words.end());
  for (auto& [name, texts] : said_) {
    std::ranges::sort(texts);
    texts.erase(std::ranges::unique(texts).begin(), texts.end());
    open_slots_.push_back(name);
  }
  for (const ValueList& list : ontology.lists) {
    std::vector<std::string>& forms = unseen_[list.name];
    for (const ListEntry& entry : list.entries) {
      if (!values.contains(fold(entry.value))) {
        forms.push_back(entry.value);
        forms.insert(forms.end(), entry.synonyms.begin(), entry.synonyms.end());
      }
    }
  }
}

std::vector<ListGenerator::Mention> ListGenerator::mentions_in(const Record& record) const {
  std::vector<Mention> mentions;
  for_each_slot(record.frame, [&](const Domain& domain, const Intent& intent, const Slot& slot) {
    const ValueRule& rule = rules_.of(domain, intent, slot);
    if (slot.offsets && rule.types.empty() && (rule.span || !rule.lists.empty())) {
      mentions.push_back({*slot.offsets, slot.name, &rule});
    }
  });
  return mentions;
}

std::string ListGenerator::scrambled(const std::string& text, std::mt19937_64& random) const {
  const Utterance tokens(text);
  std::string result;
  for (int at = 0; at < tokens.size(); ++at) {
    const std::string word(tokens.folded({at, at}));
    result += at > 0 && tokens.tokens()[at].after_space ? " " : "";
    if (!starts_with_letter(word) || count_code_points(word) == 1) {
      result += word;
      continue;
    }
    // The start of one word and the end of another, since affixes are features too.
    const std::string& first = pick(all_words_, random);
    const std::string& last = pick(all_words_, random);
    const int length = count_code_points(last);
    result += text_at(first, {0, (count_code_points(first) + 1) / 2}) +
              text_at(last, {length / 2, length});
  }
  return result;
}

std::string ListGenerator::odd_entry(const std::string& slot, const std::string& text,
                                     std::mt19937_64& random) const {
  // Chinese and Japanese have no spaces between their words.
  const bool spaced = fold(text + ' ' + text) != fold(text) + fold(text);
  // "Mum and Dad" are two people, unless the list says that they are one.
  if (chance(0.2, random)) {
    const std::array<std::string, 4> joints = {" & ", ' ' + conjunction_ + ' ',
                                               ' ' + conjunction_ + ' ', ", "};
    const std::string joint = spaced ? pick(joints, random) : "";
    const std::string& other =
        chance(0.5, random) ? pick(said_.at(slot), random) : pick(common_words_, random);
    return chance(0.5, random) ? text + joint + other : other + joint + text;
  }
  // "Anna from Yoga" goes on with words that mostly stand outside a value.
  if (chance(0.25, random)) {
    std::string entry = chance(0.5, random) ? text : scrambled(text, random);
    const std::size_t first = random() % common_words_.size();
    for (const std::string& word :
         std::span(common_words_).subspan(first) | std::views::take(1 + (random() % 3))) {
      entry.append(spaced ? " " : "").append(word);
    }
    return entry;
  }
  std::string entry;
  for (int left = pick(word_counts, random) + (spaced ? 0 : 1); left > 0; --left) {
    entry += entry.empty() || !spaced ? "" : pick(word_gaps, random);
    const std::string& word = pick(chance(0.3, random) ? common_words_ : all_words_, random);
    entry += chance(0.3, random) ? scrambled(word, random) : word;
  }
  return chance(0.05, random) ? entry + ' ' + std::to_string(random() % 20) : entry;
}

bool ListGenerator::give_unseen_entry(Record& record, const Mention& mention,
                                      std::mt19937_64& random) const {
  if (mention.rule->lists.empty()) {
    return false;
  }
  const std::vector<std::string>& forms = unseen_.at(pick(mention.rule->lists, random));
  return !forms.empty() && replace(record, mention.offsets, pick(forms, random));
}

void ListGenerator::add_list(Record& record, const std::string& slot, bool has_gold,
                             std::mt19937_64& random) const {
  ValueList list{slot};
  const Utterance text(record.input);
  std::vector<Offsets> gold;
  for (const Mention& mention : mentions_in(record)) {
    if (mention.name == slot) {
      gold.push_back(mention.offsets);
      if (has_gold) {
        const std::string said = text_at(record.input, mention.offsets);
        list.entries.push_back(
            {slips_ && chance(0.3, random) ? slips_->misheard(said, random) : said});
      }
    }
  }
  const auto known = said_.find(slot);
  for (int first = 0; first < text.size(); ++first) {
    for (int last = first; last < std::min(first + longest_decoy, text.size()); ++last) {
      const Offsets offsets = text.offsets({first, last});
      const bool within_gold = std::ranges::any_of(
          gold, [&](Offsets own) { return own.start <= offsets.start && offsets.end <= own.end; });
      const bool crosses_gold = std::ranges::any_of(
          gold, [&](Offsets own) { return own.start < offsets.end && offsets.start < own.end; });
      // The likeliest decoys are what the slot has been in other rows, and "Jo" beside "Jo Ann".
      const bool likely =
          within_gold || (known != said_.end() &&
                          std::ranges::binary_search(known->second, text.folded({first, last})));
      if (within_gold == crosses_gold && std::ranges::count(gold, offsets) == 0 &&
          starts_with_letter(text.folded({first, last})) &&
          chance((likely ? 0.25 : 0.02) / (1 + last - first), random)) {
        list.entries.push_back({std::string(text.text({first, last}))});
      } else if (slips_ && !crosses_gold && starts_with_letter(text.folded({first, last})) &&
                 chance(0.15 / (1 + (4 * (last - first))), random)) {
        list.entries.push_back({slips_->misheard(std::string(text.text({first, last})), random)});
      }
    }
  }
  record.lists.push_back(std::move(list));
}

void ListGenerator::vary(Record& record, std::mt19937_64& random) const {
  const std::vector<Mention> mentions = mentions_in(record);
  if (all_words_.empty()) {
    return;
  }
  // Whatever is said, a user's lists are there.
  if (!open_slots_.empty() && (mentions.empty() || chance(0.3, random))) {
    if (const std::string& slot = pick(open_slots_, random);
        std::ranges::count(mentions, slot, &Mention::name) == 0) {
      add_list(record, slot, false, random);
    }
  }
  if (mentions.empty()) {
    return;
  }
  const Mention& mention = pick(mentions, random);
  const std::string text = text_at(record.input, mention.offsets);
  const auto may_be_replaced = [&] {
    return is_free(record.frame, mention.offsets) && !has_child_at(record.frame, mention.offsets);
  };
  // The grammar takes any words for a child, so only rows can show that unlisted ones are no value.
  if (!mention.rule->span && !mention.rule->children.empty() && may_be_replaced() &&
      chance(0.5, random) && drop_one_of_several(record.frame, mention.offsets)) {
    replace(record, mention.offsets, scrambled(text, random));
    return;
  }
  if ((may_be_replaced() && chance(0.4, random) && give_unseen_entry(record, mention, random)) ||
      !mention.rule->span) {
    return;
  }
  const bool has_list =
      !mention.rule->lists.empty() || find_named(record.lists, mention.name) != nullptr;
  const bool has_gold = chance(has_list ? 0.6 : 0.85, random);
  if (has_gold) {
    // The list says who or what is meant, so nothing is left to look up.
    drop_descriptions(record.frame, mention.name, rules_);
  }
  if (may_be_replaced() && chance(has_list ? 0.9 : 0.5, random)) {
    replace(record, mention.offsets,
            has_gold ? odd_entry(mention.name, text, random) : scrambled(text, random));
  }
  add_list(record, mention.name, has_gold, random);
}

}  // namespace espalier

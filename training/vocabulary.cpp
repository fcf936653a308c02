#include "training/vocabulary.h"

#include <algorithm>
#include <set>

#include "augment/edit.h"
#include "io/strings.h"
#include "ontology/value_types.h"
#include "training/rows.h"

namespace espalier {
namespace {

/// Those of `located`, and any that `info` has from an earlier model.
CommonWords common_words_of(const std::vector<Record>& located, const Phrases& phrases,
                            const ModelInfo& info) {
  constexpr int often = 20;
  constexpr std::size_t commonest_of_the_language = 1500;
  struct Count {
    int all = 0;
    int outside_values = 0;
  };
  TextMap<Count> counts;
  for (const Record& row : located) {
    const Utterance words(row.input);
    for (int at = 0; at < words.size(); ++at) {
      Count& count = counts[std::string(words.folded({at, at}))];
      ++count.all;
      count.outside_values += has_slot_at(row.frame, words.offsets({at, at})) ? 0 : 1;
    }
  }
  std::set<std::string> ordinary = phrases.words();
  const std::vector<std::string> commonest = dictionary_of(info, commonest_of_the_language);
  std::set<std::string> frequent(commonest.begin(), commonest.end());
  const CommonWords earlier = info.common_words.value_or(CommonWords());
  for (const auto& [words, all] :
       {std::pair{&earlier.ordinary, &ordinary}, {&earlier.frequent, &frequent}}) {
    for (const std::string_view word : split(*words, ' ')) {
      all->emplace(word);
    }
  }
  // A word that is too rare for the vocabulary may be private.
  for (const std::string& word : info.words) {
    const auto [all, outside_values] = counts[word];
    if (outside_values > 1 && 4 * outside_values >= all) {
      ordinary.insert(word);
    } else if (all >= often) {
      frequent.insert(word);
    }
  }
  std::erase_if(frequent, [&](const std::string& word) { return ordinary.contains(word); });
  std::set<std::string> real(info.words.begin(), info.words.end());
  std::ranges::move(dictionary_of(info, /*most=*/30'000), std::inserter(real, real.end()));
  std::erase_if(real, [&](const std::string& word) {
    return ordinary.contains(word) || frequent.contains(word);
  });
  const auto spaced = [](const std::set<std::string>& all) {
    return join({all.begin(), all.end()}, " ");
  };
  return {spaced(ordinary), spaced(frequent), spaced(real)};
}

}  // namespace

void learn_terms(const std::vector<Record>& located, const SyntheticSources& sources,
                 const TrainingConfig& config, ModelInfo& info, bool with_phrases) {
  std::set<std::string> values(info.values.begin(), info.values.end());
  std::ranges::move(implied_values(located), std::inserter(values, values.end()));
  info.values.assign(values.begin(), values.end());

  std::vector<std::string> words = frequent_words(located, config.min_count, info.tokenizer);
  if (sources.templates) {
    // Made-up names must stay as unknown as real ones will be.
    const std::vector<std::string>& names = sources.templates->names().borrowed();
    std::set<std::string> borrowed(names.begin(), names.end());
    std::vector<Record> real;
    std::ranges::copy_if(located, std::back_inserter(real),
                         [](const Record& row) { return row.source != RowSource::from_template; });
    for (const std::string& word : frequent_words(real, 1, info.tokenizer)) {
      borrowed.erase(word);
    }
    std::erase_if(words, [&](const std::string& word) { return borrowed.contains(word); });
  }
  if (with_phrases && config.augment.speech > 0) {
    std::ranges::copy(sources.phrases.words(), std::back_inserter(words));
  }
  std::set<std::string> known(info.words.begin(), info.words.end());
  constexpr std::size_t most_words = 50'000;
  for (std::string& word : words) {
    if (info.words.size() < most_words && known.insert(word).second) {
      info.words.push_back(std::move(word));
    }
  }
  info.common_words = common_words_of(located, sources.phrases, info);
}

std::vector<Record> locate_and_learn_edges(const std::vector<Record>& rows,
                                           const TrainingConfig& config, ModelInfo& info,
                                           std::vector<Problem>& problems) {
  Tokenizer& tokenizer = info.tokenizer;
  tokenizer.learn_compounds(labelled_texts(rows), base_language(info.ontology.language) != "en");
  Tokenizer for_now = tokenizer;
  if (tokenizer.cuts_at_entries) {
    std::vector<std::string> words = frequent_words(rows, config.min_count, tokenizer);
    words.insert(words.end(), info.words.begin(), info.words.end());
    for_now.known_words = std::make_shared<Vocabulary>(words);
  }
  std::vector<Record> located = locate_all(rows, info.ontology, problems, for_now);
  tokenizer.learn_codes(labelled_texts(located));
  return located;
}

}  // namespace espalier

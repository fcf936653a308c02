#include "training/synthetic_sources.h"

#include <set>

#include "ontology/narrow.h"
#include "ontology/value_types.h"

namespace espalier {

std::vector<std::string> dictionary_of(const ModelInfo& info, std::size_t most) {
  const auto is_letter = [](char byte) { return byte >= 'a' && byte <= 'z'; };
  std::vector<std::string> words;
  if (!info.pretrained || base_language(info.ontology.language) != "en") {
    return words;
  }
  for (const std::string& word : info.pretrained->tokenizer.vocabulary) {
    if (word.size() > 2 && words.size() < most && std::ranges::all_of(word, is_letter)) {
      words.push_back(word);
    }
  }
  return words;
}

SyntheticSources SyntheticSources::take_from(ModelInfo& info, const AugmentConfig& config,
                                             const std::vector<Record>& rows, Phrases phrases) {
  constexpr int sampled_epochs = 4;
  SyntheticSources sources{std::move(phrases)};
  Ontology bare = without_templates(info.ontology);
  if (bare != info.ontology && config.template_rows > 0) {
    std::mt19937_64 random(rows.size());
    sources.template_sample =
        sources.templates
            .emplace(info.ontology, sources.phrases, rows, dictionary_of(info), config.real_words,
                     config.tricky_names)
            .sample(sampled_epochs * config.template_rows, random);
  }
  info.ontology = std::move(bare);
  return sources;
}

void keep_one_problem_per_template(std::vector<Problem>& problems) {
  std::set<std::string> seen;
  std::erase_if(problems, [&](const Problem& problem) {
    return problem.place.starts_with("template ") && !seen.insert(problem.place).second;
  });
}

}  // namespace espalier

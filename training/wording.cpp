#include "training/wording.h"

#include <set>

#include "ontology/narrow.h"
#include "ontology/value_types.h"

namespace espalier {
namespace {

/// The whole words of a pretrained WordPiece vocabulary, which lists the commonest first.
std::vector<std::string> dictionary_of(const ModelInfo& info) {
  constexpr std::size_t most = 12'000;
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

}  // namespace

Wording Wording::take_from(ModelInfo& info, const std::vector<Record>& rows, Phrases phrases) {
  constexpr int sampled_epochs = 4;
  Wording wording{std::move(phrases)};
  const auto rows_each = static_cast<int>(info.options.integer("template_rows", 0, 10'000));
  Ontology bare = without_templates(info.ontology);
  if (bare != info.ontology && rows_each > 0) {
    std::mt19937_64 random(rows.size());
    wording.template_sample =
        wording.templates
            .emplace(info.ontology, wording.phrases, rows, dictionary_of(info),
                     info.options.number("real_words", 0, 1),
                     info.options.number("tricky_names", 0, 1))
            .sample(sampled_epochs * rows_each, random);
  }
  info.ontology = std::move(bare);
  return wording;
}

void keep_one_problem_per_template(std::vector<Problem>& problems) {
  std::set<std::string> seen;
  std::erase_if(problems, [&](const Problem& problem) {
    return problem.place.starts_with("template ") && !seen.insert(problem.place).second;
  });
}

}  // namespace espalier

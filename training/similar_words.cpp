#include <torch/nn/functional/normalization.h>
#include <torch/types.h>
#include <algorithm>
#include <set>

#include "io/strings.h"
#include "tensor/state_dict.h"
#include "training/known_words.h"

namespace espalier {
namespace {

/// The cosine from which two words are mostly synonyms, or forms of one word.
constexpr float least_likeness = 0.6F;

}  // namespace

std::string similar_words(const ModelInfo& info, const StoredTensors& weights) {
  const auto stored = weights.find("pretrained.subwords");
  if (!info.pretrained || stored == weights.end()) {
    return "";
  }
  std::set<std::string_view> known;
  for (const auto& [domain, intents] : info.known_words.of_intents) {
    for (const auto& [intent, words] : intents) {
      std::ranges::copy(split(words, ' '), std::inserter(known, known.end()));
    }
  }
  const std::vector<std::string>& vocabulary = info.pretrained->tokenizer.vocabulary;
  const auto is_letter = [](char byte) { return byte >= 'a' && byte <= 'z'; };
  std::vector<std::int64_t> own;
  std::vector<std::int64_t> others;
  for (std::int64_t id = 0; id < std::ssize(vocabulary); ++id) {
    if (const std::string& word = vocabulary[id];
        word.size() > 2 && std::ranges::all_of(word, is_letter)) {
      (known.contains(word) ? own : others).push_back(id);
    }
  }
  if (own.empty() || others.empty()) {
    return "";
  }

  torch::Tensor vectors = torch::empty(stored->second.shape);
  restore({*stored}, {{stored->first, vectors}});
  vectors = torch::nn::functional::normalize(vectors);
  const torch::Tensor of_own = vectors.index_select(0, torch::tensor(own)).t();
  std::vector<std::string> pairs;
  for (auto other = others.begin();
       const torch::Tensor& some : vectors.index_select(0, torch::tensor(others)).split(1024)) {
    const auto [cosines, nearest] = some.mm(of_own).max(1);
    for (std::int64_t row = 0; row < some.size(0); ++row, ++other) {
      if (cosines.data_ptr<float>()[row] >= least_likeness) {
        pairs.insert(pairs.end(),
                     {vocabulary[*other], vocabulary[own[nearest.data_ptr<std::int64_t>()[row]]]});
      }
    }
  }
  // A word of another intent may be an opposite, whose vector is near too. Its plural is not.
  for (const std::string_view word : known) {
    if (const std::string_view stem = word.substr(0, word.size() - 1);
        word.size() > 3 && word.ends_with('s') && known.contains(stem)) {
      pairs.insert(pairs.end(),
                   {std::string(word), std::string(stem), std::string(stem), std::string(word)});
    }
  }
  return join(pairs, " ");
}

}  // namespace espalier

#include "pretrained/torch/weight_names.h"

#include <fmt/format.h>

#include "io/quoting.h"

namespace espalier::pretrained {
namespace {

using Weights = std::map<std::string, torch::Tensor>;

class Renaming {
 public:
  explicit Renaming(const Weights& saved) : saved_(saved) {
    // A model with a head on top keeps its encoder under a name such as "bert.".
    for (const auto& [name, tensor] : saved) {
      if (name.ends_with("embeddings.word_embeddings.weight")) {
        prefix_ = name.substr(0, name.rfind("embeddings.word_embeddings.weight"));
      }
    }
  }

  /// A size of -1 stands for any that is not 0.
  torch::Tensor take(const std::string& name, torch::IntArrayRef shape) const {
    const auto found = saved_.find(prefix_ + name);
    if (found == saved_.end()) {
      throw ModelError("it has no tensor " + quote(prefix_ + name));
    }
    const auto fits = [](std::int64_t size, std::int64_t wanted) {
      return wanted < 0 ? size > 0 : size == wanted;
    };
    if (!std::ranges::equal(found->second.sizes(), shape, fits)) {
      throw ModelError(c10::str("its tensor ", quote(found->first), " is ", found->second.sizes(),
                                ", which does not fit config.json"));
    }
    return found->second.to(torch::kFloat);
  }

  /// The outputs of all of `parts`, one after another.
  void linear(const std::string& name, const std::vector<std::string>& parts, std::int64_t inputs,
              std::int64_t outputs) {
    std::vector<torch::Tensor> matrices;
    std::vector<torch::Tensor> biases;
    for (const std::string& part : parts) {
      matrices.push_back(take(part + ".weight", {outputs, inputs}));
      biases.push_back(take(part + ".bias", {outputs}));
    }
    weights[name + ".weight"] = torch::cat(matrices);
    weights[name + ".bias"] = torch::cat(biases);
  }

  void norm(const std::string& name, const std::string& owner, std::int64_t width) {
    const std::string own = owner + ".LayerNorm.";
    const bool greek = saved_.contains(prefix_ + own + "gamma");
    weights[name + ".weight"] = take(own + (greek ? "gamma" : "weight"), {width});
    weights[name + ".bias"] = take(own + (greek ? "beta" : "bias"), {width});
  }

  Weights weights;

 private:
  const Weights& saved_;
  std::string prefix_;
};

}  // namespace

Weights rename_weights(const Weights& saved, const Spec& spec) {
  Renaming to(saved);
  const std::int64_t narrow = spec.subword_width;
  const std::int64_t width = spec.width;
  to.weights["subwords"] = to.take("embeddings.word_embeddings.weight", {spec.subwords, narrow});
  // RoBERTa skips its first positions, and every text here is of the first token type.
  const auto positions = to.take("embeddings.position_embeddings.weight", {-1, narrow});
  if (positions.size(0) < spec.positions) {
    throw ModelError("it has fewer positions than config.json says");
  }
  to.weights["positions"] = positions.slice(0, -spec.positions) +
                            to.take("embeddings.token_type_embeddings.weight", {-1, narrow})[0];
  to.norm("norm", "embeddings", narrow);
  if (narrow != width) {
    to.linear("widen", {"embeddings_project"}, narrow, width);
  }
  for (std::int64_t index = 0; index < spec.layers; ++index) {
    const std::string ours = fmt::format("layer{}.", index);
    const std::string theirs = fmt::format("encoder.layer.{}.", index);
    const std::string self = theirs + "attention.self.";
    to.linear(ours + "attention.query", {self + "query"}, width, width);
    to.linear(ours + "attention.key_value", {self + "key", self + "value"}, width, width);
    to.linear(ours + "attention.output", {theirs + "attention.output.dense"}, width, width);
    to.norm(ours + "attention_norm", theirs + "attention.output", width);
    to.linear(ours + "expand", {theirs + "intermediate.dense"}, width, spec.inner_width);
    to.linear(ours + "contract", {theirs + "output.dense"}, spec.inner_width, width);
    to.norm(ours + "feed_norm", theirs + "output", width);
  }
  return std::move(to.weights);
}

}  // namespace espalier::pretrained

#include "pretrained/torch/weight_names.h"

#include <fmt/format.h>

#include "io/quoting.h"

namespace espalier::pretrained {
namespace {

using Weights = std::map<std::string, torch::Tensor>;

/// What a family of models calls the parts of a layer.
struct LayerNames {
  const char* layers;
  const char* query;
  const char* key;
  const char* value;
  const char* output;
  const char* attention_norm;
  const char* expand;
  const char* contract;
  const char* feed_norm;
};

constexpr LayerNames bert_names = {.layers = "encoder.layer",
                                   .query = "attention.self.query",
                                   .key = "attention.self.key",
                                   .value = "attention.self.value",
                                   .output = "attention.output.dense",
                                   .attention_norm = "attention.output.LayerNorm",
                                   .expand = "intermediate.dense",
                                   .contract = "output.dense",
                                   .feed_norm = "output.LayerNorm"};

constexpr LayerNames distilbert_names = {.layers = "transformer.layer",
                                         .query = "attention.q_lin",
                                         .key = "attention.k_lin",
                                         .value = "attention.v_lin",
                                         .output = "attention.out_lin",
                                         .attention_norm = "sa_layer_norm",
                                         .expand = "ffn.lin1",
                                         .contract = "ffn.lin2",
                                         .feed_norm = "output_layer_norm"};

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

  bool has(const std::string& name) const { return saved_.contains(prefix_ + name); }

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

  void norm(const std::string& name, const std::string& theirs, std::int64_t width) {
    const std::string own = theirs + '.';
    const bool greek = has(own + "gamma");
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
  const bool distilled = to.has("transformer.layer.0.attention.q_lin.weight");
  torch::Tensor& places = to.weights["positions"] = positions.slice(0, -spec.positions);
  if (!distilled) {
    places = places + to.take("embeddings.token_type_embeddings.weight", {-1, narrow})[0];
  }
  to.norm("norm", "embeddings.LayerNorm", narrow);
  if (narrow != width) {
    to.linear("widen", {"embeddings_project"}, narrow, width);
  }
  const LayerNames& names = distilled ? distilbert_names : bert_names;
  for (std::int64_t index = 0; index < spec.layers; ++index) {
    const std::string ours = fmt::format("layer{}.", index);
    const std::string layer = fmt::format("{}.{}.", names.layers, index);
    to.linear(ours + "attention.query", {layer + names.query}, width, width);
    to.linear(ours + "attention.key_value", {layer + names.key, layer + names.value}, width, width);
    to.linear(ours + "attention.output", {layer + names.output}, width, width);
    to.norm(ours + "attention_norm", layer + names.attention_norm, width);
    to.linear(ours + "expand", {layer + names.expand}, width, spec.inner_width);
    to.linear(ours + "contract", {layer + names.contract}, spec.inner_width, width);
    to.norm(ours + "feed_norm", layer + names.feed_norm, width);
  }
  return std::move(to.weights);
}

}  // namespace espalier::pretrained

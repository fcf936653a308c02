// A small encoder: gated convolutions that reach twice as far at each layer. This file is enough to
// train and to parse. With conv_native.cpp, parsing needs no libtorch.

#include <espalier/layers.h>
#include <espalier/plugin.h>

#include "conv.h"

namespace {

using namespace espalier;

class Conv final : public MemoryEncoder {
 public:
  explicit Conv(const EncoderSetup& setup)
      : width_(setup.options.integer("width", 1, 2048)),
        dropout_(setup.options.number("dropout", 0, 0.9)),
        words_(register_module("words", torch::nn::Embedding(setup.vocabulary_size, width_))),
        items_(register_module("items",
                               torch::nn::Embedding(std::ssize(setup.ontology.items), width_))) {
    for (int index = 0; index < setup.options.integer("layers", 1, 9); ++index) {
      // layers::Linear is an ordinary layer in training, and runs on tuned kernels in parsing.
      layers_.emplace_back(
          register_module("layer" + std::to_string(index), layers::Linear(3 * width_, 2 * width_)));
    }
  }

  std::int64_t width() const override { return width_; }

  // Each item has a learnt vector, so there is nothing to work out from the ontology.
  std::any prepare(const OntologyGraph& /*ontology*/) const override { return {}; }

  Memory encode(const TokenBatch& batch, const std::any& /*prepared*/) const override {
    const std::int64_t tokens = batch.ids.size(1);
    const auto positions = torch::arange(tokens, batch.lengths.options());
    const auto real = (positions < batch.lengths.unsqueeze(1)).unsqueeze(2);

    auto x = torch::embedding(words_->weight, batch.ids);
    for (std::int64_t reach = 1; const layers::Linear& layer : layers_) {
      // Padding must look like the edge of the text, or a result would depend on its batch.
      const auto wide = torch::constant_pad_nd(x * real, {0, 0, reach, reach});
      const auto windows =
          torch::cat({wide.narrow(1, 0, tokens), x, wide.narrow(1, 2 * reach, tokens)}, 2);
      const auto update =
          layers::dropout(torch::glu(layer->forward(windows)), dropout_, is_training());
      x = torch::layer_norm(x + update, {width_});
      reach *= 2;
    }
    return {.tokens = x, .items = items_->weight};
  }

  // With this, `train --init` can keep the items' vectors when the ontology grows.
  std::vector<RowKeys> row_keys(const OntologyGraph& ontology) const override {
    return {{items_->weight, ontology.item_keys()}};
  }

 private:
  std::int64_t width_;
  double dropout_;
  torch::nn::Embedding words_;
  torch::nn::Embedding items_;
  std::vector<layers::Linear> layers_;
};

}  // namespace

const espalier::PluginDescriptor* espalier_plugin() {
  static constexpr PluginDescriptor descriptor{
      .name = conv::name,
      .help = conv::help,
      .options = conv::options,
      .create = [](const EncoderSetup& setup) -> std::shared_ptr<Encoder> {
        return std::make_shared<Conv>(setup);
      },
  };
  return &descriptor;
}

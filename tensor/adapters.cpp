#include <torch/utils.h>

#include "engine/cpu_searcher.h"
#include "layers/one_thread.h"
#include "tensor/searchers.h"
#include "tensor/state_dict.h"

namespace espalier {
namespace {

/// How libtorch runs within the tuned back end.
struct ParsingMode {
  cpu::OneThread alone;
  torch::InferenceMode no_gradients;
};

class MemoryAdapter final : public native::MemoryEncoder {
 public:
  explicit MemoryAdapter(std::unique_ptr<const Model> model) : model_(std::move(model)) {
    const ParsingMode mode;
    preparation_ = model_->prepare();
    const Memory sample = model_->encode_sample(preparation_);
    width_ = static_cast<int>(sample.tokens.size(2));
    if (sample.items.dim() == 2) {
      shared_items_ = to_rows(sample.items);
    }
  }

  int width() const override { return width_; }
  native::Tensor shared_items() const override { return shared_items_; }

  native::Memory encode(const native::TokenBatch& batch) const override {
    const ParsingMode mode;
    TokenBatch padded = pad(batch);
    const auto [tokens, items] = model_->encode(padded, preparation_);
    return {unpad(tokens, batch.texts), shared_items_.rows > 0
                                            ? native::Tensor()
                                            : to_rows(items.expand({tokens.size(0), -1, -1}))};
  }

 private:
  std::unique_ptr<const Model> model_;
  Preparation preparation_;
  int width_ = 0;
  native::Tensor shared_items_;
};

class LabelAdapter final : public native::LabelEncoder {
 public:
  explicit LabelAdapter(std::unique_ptr<const Model> model) : model_(std::move(model)) {
    const ParsingMode mode;
    preparation_ = model_->prepare();
  }

  std::vector<Label> span_labels() const override { return model_->tagger().span_labels(); }
  std::vector<Label> utterance_labels() const override {
    return model_->tagger().utterance_labels();
  }

  native::Labelling encode(const native::TokenBatch& batch) const override {
    const ParsingMode mode;
    const Labelling logits = model_->label(pad(batch), preparation_);
    return {unpad(logits.tags, batch.texts), to_rows(logits.utterance)};
  }

 private:
  std::unique_ptr<const Model> model_;
  Preparation preparation_;
};

/// `model` is in `eval()` mode.
std::unique_ptr<const native::Encoder> adapt_encoder(std::unique_ptr<const Model> model) {
  if (model->is_tagger()) {
    return std::make_unique<LabelAdapter>(std::move(model));
  }
  return std::make_unique<MemoryAdapter>(std::move(model));
}

}  // namespace

std::unique_ptr<const Searcher> make_adapted_searcher(const SearcherSetup& setup) {
  const Registry registry(setup.options.plugins);
  auto model = std::make_unique<Model>(setup.info, registry);
  restore(setup.weights, state_of(*model));
  model->eval();
  layers::tune(*model, cpu_precision(setup.options));
  return std::make_unique<CpuSearcher>(CheckedEncoder(setup.info, adapt_encoder(std::move(model))),
                                       setup.info, registry.find(setup.info.plugin),
                                       view_weights(setup.weights, cpu_precision(setup.options)));
}

}  // namespace espalier

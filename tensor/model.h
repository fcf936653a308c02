#pragma once

#include <any>
#include <optional>
#include <span>

#include "decoder/labels/label_set.h"
#include "decoder/torch/network.h"
#include "engine/encoder_input.h"
#include "model/model_info.h"
#include "plugins/registry.h"
#include "pretrained/torch/language_model.h"
#include "tensor/padding.h"

namespace espalier {

/// What depends on the ontology alone.
struct Preparation {
  std::any encoder;
  std::optional<FixedVectors> fixed = std::nullopt;
};

/// A plugin's encoder and, unless that is a tagger, the core's decoder. Whatever the encoder
/// throws, or returns against its contract, becomes a PluginError that names it.
class Model : public torch::nn::Module {
 public:
  /// With random weights, which are the same on any device. Throws PluginError, ModelError, or
  /// Error for a bad option.
  Model(const ModelInfo& info, const Registry& registry, torch::Device device = torch::kCPU);

  torch::Device device() const { return device_; }

  const EncoderInputs& inputs() const { return inputs_; }

  /// On the host, whatever the model's device.
  TokenBatch tokenize(Utterances utterances) const { return pad(inputs_.batch(utterances)); }

  Preparation prepare() const;
  /// For weights that will not change: with the fixed vectors too, if no utterance affects them.
  Preparation prepare_for_parsing() const;

  /// Adds the gradients of `loss`, which runs the encoder's code too.
  void backward(const torch::Tensor& loss) const;

  /// Null unless the model started from a pretrained one.
  const pretrained::LanguageModelImpl* language_model() const {
    return language_model_ ? language_model_.get() : nullptr;
  }

  std::int64_t vocabulary_size() const { return inputs_.vocabulary_size(); }

  /// The encoder's and the decoder's.
  std::vector<RowKeys> row_keys() const;

  bool is_tagger() const { return tagger_ != nullptr; }

  // Only for a tagger.
  const LabelSet& labels() const { return *labels_; }
  const LabelEncoder& tagger() const { return *tagger_; }
  void study(std::span<const RowLabels> rows);
  Labelling label(TokenBatch batch, const Preparation& preparation) const;
  torch::Tensor label_loss(TokenBatch batch, const Preparation& preparation,
                           const GoldLabels& gold) const;

  // Only for the other kind. `encode` moves `batch` to the device.
  Memory encode(TokenBatch& batch, const Preparation& preparation) const;
  EncodedBatch read(TokenBatch batch, const Preparation& preparation) const;
  /// Of a text of one word, which shows whether the items depend on the utterance.
  Memory encode_sample(const Preparation& preparation) const;
  std::optional<Transformer> as_transformer(const Preparation& preparation) const;
  const NetworkImpl& network() const { return *network_; }

 private:
  /// Moves `batch` to the device, and adds its pretrained vectors.
  void make_ready(TokenBatch& batch) const;

  torch::Device device_;
  std::string plugin_name_;
  EncoderInputs inputs_;
  std::vector<std::string> values_;
  bool pretrained_items_;
  OntologyGraph graph_;
  pretrained::LanguageModel language_model_ = nullptr;
  std::shared_ptr<Encoder> encoder_;

  LabelEncoder* tagger_ = nullptr;
  std::unique_ptr<const LabelSet> labels_;

  const MemoryEncoder* memory_encoder_ = nullptr;
  Network network_ = nullptr;
};

}  // namespace espalier

#pragma once

#include <any>
#include <optional>
#include <span>

#include "decoder/network.h"
#include "engine/model_info.h"
#include "engine/token_batch.h"
#include "plugins/registry.h"

namespace espalier {

/// What depends on the ontology alone.
struct Preparation {
  std::any encoder;
  std::optional<FixedVectors> fixed = std::nullopt;
};

/// A plugin's encoder and the core's decoder. Whatever the encoder throws, or returns against its
/// contract, becomes a PluginError that names it.
class Model : public torch::nn::Module {
 public:
  /// With random weights, which are the same on any device. Throws PluginError, ModelError, or
  /// Error for a bad option.
  Model(const ModelInfo& info, const Registry& registry, torch::Device device = torch::kCPU);

  torch::Device device() const { return device_; }

  /// Has the decoder compute in `type`. The encoder stays in 32 bits.
  void decode_in(torch::ScalarType type);

  /// On the host, whatever the model's device.
  TokenBatch tokenize(std::span<const Utterance* const> utterances) const {
    return make_batch(utterances, vocabulary_);
  }

  Preparation prepare() const;
  /// For weights that will not change: with the fixed vectors too, if no utterance affects them.
  Preparation prepare_for_good() const;

  /// Runs the encoder.
  Evidence read(TokenBatch batch, const Preparation& preparation) const;

  const NetworkImpl& network() const { return *network_; }

 private:
  /// Moves `batch` to the device. The result is of the decoder's type.
  Memory encode(TokenBatch& batch, const std::any& prepared) const;

  torch::Device device_;
  std::string plugin_name_;
  Vocabulary vocabulary_;
  OntologyGraph graph_;
  std::shared_ptr<MemoryEncoder> encoder_;
  Network network_ = nullptr;
};

}  // namespace espalier

#pragma once

#include <any>
#include <span>

#include "decoder/network.h"
#include "engine/model_info.h"
#include "engine/token_batch.h"
#include "plugins/registry.h"

namespace espalier {

/// A plugin's encoder and the core's decoder. Whatever the encoder throws, or returns against its
/// contract, becomes a PluginError that names it.
class Model : public torch::nn::Module {
 public:
  /// With random weights. Throws PluginError, ModelError, or Error for a bad option.
  Model(const ModelInfo& info, const Registry& registry);

  TokenBatch tokenize(std::span<const Utterance* const> utterances) const {
    return make_batch(utterances, vocabulary_);
  }
  std::any prepare() const;
  Memory encode(const TokenBatch& batch, const std::any& prepared) const;

  const NetworkImpl& network() const { return *network_; }

 private:
  std::string plugin_name_;
  Vocabulary vocabulary_;
  OntologyGraph graph_;
  std::shared_ptr<MemoryEncoder> encoder_;
  Network network_ = nullptr;
};

}  // namespace espalier

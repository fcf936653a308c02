#pragma once

#include <memory>
#include <optional>

#include "decoder/labels/label_set.h"
#include "engine/encoder_input.h"
#include "model/model_info.h"
#include "plugins/plugin.h"
#include "pretrained/native_model.h"

namespace espalier {

/// A plugin's encoder on the CPU, behind the model's vocabulary and any pretrained model. Whatever
/// the encoder throws, or returns against its contract, becomes a PluginError that names it.
class CheckedEncoder {
 public:
  /// From the plugin's native entry point. `weights` are the whole model's. Throws PluginError,
  /// ModelError, or Error for a bad option.
  CheckedEncoder(const ModelInfo& info, const Plugin& plugin, const native::Weights& weights);

  /// Around an `encoder` that runs any pretrained model itself.
  CheckedEncoder(const ModelInfo& info, std::unique_ptr<const native::Encoder> encoder);

  /// With the pretrained vectors, if there are any.
  native::TokenBatch tokenize(Utterances utterances) const;

  bool is_tagger() const { return tagger_ != nullptr; }

  // Only for a tagger.
  const LabelSet& labels() const { return *labels_; }
  native::Labelling label(const native::TokenBatch& batch) const;

  // Only for the other kind.
  int width() const { return width_; }
  const native::Tensor& shared_items() const { return shared_items_; }
  native::Memory encode(const native::TokenBatch& batch) const;

 private:
  /// Takes the encoder, and asks it all that does not depend on an utterance.
  void adopt(std::unique_ptr<const native::Encoder> encoder, const ModelInfo& info,
             const Inventory& inventory);

  void check_output(const char* what, native::ConstMatrix output, int rows, int columns) const;

  std::string name_;
  EncoderInputs inputs_;
  std::optional<pretrained::NativeLanguageModel> language_model_;
  std::unique_ptr<const native::Encoder> encoder_;

  const native::LabelEncoder* tagger_ = nullptr;
  std::unique_ptr<const LabelSet> labels_;

  const native::MemoryEncoder* memory_encoder_ = nullptr;
  int width_ = 0;
  int item_count_ = 0;
  native::Tensor shared_items_;
};

}  // namespace espalier

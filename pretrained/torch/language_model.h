#pragma once

#include "espalier/layers.h"
#include "espalier/plugin.h"
#include "pretrained/subword_batch.h"

// The encoder that BERT (Devlin et al. 2019), MiniLM, RoBERTa and ELECTRA share. Shapes name B
// texts of n tokens, their M subwords together, and a width D. Texts of as many tokens differ in
// their numbers of subwords, so these are not padded.
namespace espalier::pretrained {

class TransformerLayerImpl : public torch::nn::Module {
 public:
  TransformerLayerImpl(const Spec& spec, double dropout);

  /// [M, D] to [M, D]
  torch::Tensor forward(const torch::Tensor& x, const layers::Padding& windows) const;

 private:
  double dropout_;
  layers::Attention attention_;
  layers::Norm attention_norm_;
  layers::Linear expand_;
  layers::Linear contract_;
  layers::Norm feed_norm_;
};
TORCH_MODULE(TransformerLayer);

class LanguageModelImpl : public torch::nn::Module {
 public:
  /// Its weights are yet to be loaded. Throws Error if `spec` cannot be run.
  LanguageModelImpl(const Spec& spec, double dropout);

  std::int64_t width() const { return width_; }
  const SubwordCutter& cutter() const { return cutter_; }

  /// [every subword, D], if it has no layers, and a subword so has the same state in any text.
  std::optional<torch::Tensor> static_states() const;

  /// [M, D]: the last layer's states. `windows`, of which there is at least one, divide `ids`.
  torch::Tensor states(const std::vector<int>& ids, native::Segments windows) const;

  /// [B, n, D]: for each token, the mean state of the subwords that overlap it. A text of more
  /// subwords than there are positions is read in consecutive windows.
  torch::Tensor forward(const TokenBatch& batch) const;

  /// The weights that training changes, a group for each layer, from the last down to the input.
  /// The subwords' vectors are not among them, so that those which training lacks still fit.
  std::vector<std::vector<torch::Tensor>> stages() const;

 private:
  SubwordCutter cutter_;
  std::int64_t width_;
  double dropout_;
  torch::Tensor subwords_;
  torch::Tensor positions_;
  layers::Norm norm_;
  layers::Linear widen_ = nullptr;
  std::vector<TransformerLayer> layers_;
};
TORCH_MODULE(LanguageModel);

}  // namespace espalier::pretrained

#pragma once

#include <span>

#include "espalier/layers.h"
#include "espalier/plugin.h"
#include "pretrained/tokenizer.h"

// The encoder that BERT (Devlin et al. 2019), MiniLM, RoBERTa and ELECTRA share. Shapes name B
// texts, n tokens, m subwords and a width D.
namespace espalier::pretrained {

class TransformerLayerImpl : public torch::nn::Module {
 public:
  TransformerLayerImpl(const Spec& spec, double dropout);

  /// [B, m, D] to [B, m, D]
  torch::Tensor forward(const torch::Tensor& x, const torch::Tensor& lengths) const;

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

  /// [B, m, D]: the last layer's states for `ids` [B, m], of which `lengths` [B] are not padding.
  torch::Tensor states(const torch::Tensor& ids, const torch::Tensor& lengths) const;

  /// [B, n, D]: for each token, the mean state of the subwords that overlap it. A text of more
  /// subwords than there are positions is read in consecutive windows.
  torch::Tensor forward(const TokenBatch& batch) const;

  /// The weights that training changes, a group for each layer, from the last down to the input.
  /// The subwords' vectors are not among them, so that those which training lacks still fit.
  std::vector<std::vector<torch::Tensor>> stages() const;

 private:
  std::unique_ptr<const Tokenizer> tokenizer_;
  std::int64_t first_;
  std::int64_t last_;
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

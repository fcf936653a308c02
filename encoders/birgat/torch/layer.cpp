#include "birgat/torch/layer.h"

namespace espalier::birgat {

LayerImpl::LayerImpl(const Config& config) : dropout_(config.dropout) {
  const std::int64_t width = config.width;
  const auto norm = [&](const char* called) {
    return register_module(called, layers::Norm(width));
  };
  self_ = register_module("self", layers::Attention(width, config.heads));
  self_norm_ = norm("self_norm");
  if (config.crosses) {
    cross = register_module("cross", layers::Attention(width, config.heads));
    cross_norm_ = norm("cross_norm");
  }
  expand_ = register_module("expand", layers::Linear(width, config.inner_width));
  contract_ = register_module("contract", layers::Linear(config.inner_width, width));
  feed_norm_ = norm("feed_norm");
}

torch::Tensor LayerImpl::add_and_norm(const torch::Tensor& x, const torch::Tensor& update,
                                      const layers::Norm& norm) const {
  return norm->forward(x, layers::dropout(update, dropout_, is_training()));
}

torch::Tensor LayerImpl::attend_to_self(const torch::Tensor& x, const torch::Tensor& lengths,
                                        const layers::PairTerms& relations) const {
  return add_and_norm(x, self_->forward(x, self_->project_keys_values(x, lengths), relations),
                      self_norm_);
}

torch::Tensor LayerImpl::attend_among_items(const torch::Tensor& x,
                                            const std::optional<layers::Edges>& edges) const {
  return edges ? add_and_norm(x, self_->along_edges(x, *edges), self_norm_)
               : attend_to_self(x, {}, {});
}

torch::Tensor LayerImpl::cross_attend(const torch::Tensor& x,
                                      const layers::AttentionMemory& other) const {
  return add_and_norm(x, cross->forward(x, other), cross_norm_);
}

torch::Tensor LayerImpl::feed_forward(const torch::Tensor& x) const {
  return add_and_norm(x, contract_->forward(expand_->forward(x, {.relu = true})), feed_norm_);
}

}  // namespace espalier::birgat

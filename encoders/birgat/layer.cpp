#include "layer.h"

namespace espalier::birgat {

LayerImpl::LayerImpl(std::int64_t width, std::int64_t heads, std::int64_t inner_width,
                     double dropout, bool crosses)
    : dropout_(dropout) {
  const auto norm = [&](const char* name) { return register_module(name, layers::Norm(width)); };
  self_ = register_module("self", layers::Attention(width, heads));
  self_norm_ = norm("self_norm");
  if (crosses) {
    cross_ = register_module("cross", layers::Attention(width, heads));
    cross_norm_ = norm("cross_norm");
  }
  expand_ = register_module("expand", layers::Linear(width, inner_width));
  contract_ = register_module("contract", layers::Linear(inner_width, width));
  feed_norm_ = norm("feed_norm");
}

torch::Tensor LayerImpl::add_and_norm(const torch::Tensor& x, const torch::Tensor& update,
                                      const layers::Norm& norm) const {
  return norm->forward(x, layers::dropout(update, dropout_, is_training()));
}

torch::Tensor LayerImpl::attend_to_self(const torch::Tensor& x, const torch::Tensor& lengths,
                                        const layers::PairTerms& relations) const {
  return add_and_norm(x, self_->forward(x, self_->remember(x, lengths), relations), self_norm_);
}

layers::AttentionMemory LayerImpl::offer(const torch::Tensor& x,
                                         const torch::Tensor& lengths) const {
  return cross_->remember(x, lengths);
}

layers::AttentionMemory LayerImpl::offer_to_all(const torch::Tensor& x) const {
  return cross_->remember_for_all(x.squeeze(0));
}

torch::Tensor LayerImpl::attend_across(const torch::Tensor& x,
                                       const layers::AttentionMemory& other) const {
  return add_and_norm(x, cross_->forward(x, other), cross_norm_);
}

torch::Tensor LayerImpl::feed_forward(const torch::Tensor& x) const {
  return add_and_norm(x, contract_->forward(expand_->forward(x, {.relu = true})), feed_norm_);
}

}  // namespace espalier::birgat

#include "espalier/layers.h"
#include "kernels/rows.h"
#include "layers/tensor_view.h"

namespace espalier::layers {

NormImpl::NormImpl(std::int64_t width, double epsilon)
    : weight(register_parameter("weight", torch::ones({width}))),
      bias(register_parameter("bias", torch::zeros({width}))),
      epsilon_(epsilon) {}

torch::Tensor NormImpl::forward(const torch::Tensor& x, const torch::Tensor& update) const {
  if (!tuned_) {
    return torch::layer_norm(update.defined() ? x + update : x, weight.sizes(), weight, bias,
                             epsilon_);
  }
  if (update.defined() && update.sizes() != x.sizes()) {
    return forward(x + update);
  }
  TORCH_CHECK(x.size(-1) == weight.size(0), "a norm of width ", weight.size(0), " was given ",
              x.sizes());
  const torch::Tensor residual = update.defined() ? update.contiguous() : update;
  torch::Tensor out = at::empty(x.sizes());
  cpu::layer_norm(cpu::rows_of(x.contiguous()),
                  residual.defined() ? cpu::rows_of(residual) : cpu::Matrix{},
                  weight.const_data_ptr<float>(), bias.const_data_ptr<float>(), cpu::rows_of(out),
                  static_cast<float>(epsilon_));
  return out;
}

}  // namespace espalier::layers

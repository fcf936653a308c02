#include <cmath>

#include "espalier/layers.h"
#include "layers/packed_linear.h"
#include "layers/tensor_view.h"

namespace espalier::layers {

LinearImpl::LinearImpl(std::int64_t inputs, std::int64_t outputs) {
  const double bound = 1 / std::sqrt(static_cast<double>(inputs));
  weight = register_parameter("weight", torch::empty({outputs, inputs}).uniform_(-bound, bound));
  bias = register_parameter("bias", torch::zeros({outputs}));
}

torch::Tensor LinearImpl::forward(const torch::Tensor& x) const {
  if (packed_ == nullptr) {
    return torch::linear(x, weight, bias);
  }
  TORCH_CHECK(x.size(-1) == weight.size(1), "a linear layer of ", weight.size(1),
              " inputs was given ", x.sizes());
  std::vector<std::int64_t> shape = x.sizes().vec();
  shape.back() = packed_->outputs();
  torch::Tensor out = torch::empty(shape);
  packed_->apply(cpu::rows_of(x.contiguous()), cpu::rows_of(out));
  return out;
}

// The other layers are built of linear ones, and follow their lead.
void tune(torch::nn::Module& module) {
  if (auto* linear = module.as<LinearImpl>()) {
    linear->packed_ = std::make_shared<cpu::PackedLinear>(cpu::rows_of(linear->weight),
                                                          cpu::rows_of(linear->bias)[0]);
  }
  for (const auto& child : module.children()) {
    tune(*child);
  }
}

}  // namespace espalier::layers

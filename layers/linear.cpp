#include <cmath>

#include "espalier/layers.h"
#include "kernels/packed_linear.h"
#include "layers/tensor_view.h"

namespace espalier::layers {

LinearImpl::LinearImpl(std::int64_t inputs, std::int64_t outputs) {
  const double bound = 1 / std::sqrt(static_cast<double>(inputs));
  weight = register_parameter("weight", torch::empty({outputs, inputs}).uniform_(-bound, bound));
  bias = register_parameter("bias", torch::zeros({outputs}));
}

torch::Tensor LinearImpl::forward(const torch::Tensor& x, const Finish& finish) const {
  if (packed_ == nullptr) {
    torch::Tensor out = matmul(x, weight.t(), bias);
    out = finish.scale == 1 ? out : out.mul_(finish.scale);
    return finish.relu ? out.relu_() : out;
  }
  TORCH_CHECK(x.size(-1) == weight.size(1), "a linear layer of ", weight.size(1),
              " inputs was given ", x.sizes());
  at::DimVector shape(x.sizes());
  shape.back() = packed_->outputs();
  torch::Tensor out = at::empty(shape);
  packed_->apply(cpu::rows_of(x.contiguous()), cpu::rows_of(out),
                 {.scale = static_cast<float>(finish.scale), .relu = finish.relu});
  return out;
}

// BiLSTMs and attention are built of linear layers, and follow their lead.
void tune(torch::nn::Module& module, Precision precision) {
  if (auto* linear = module.as<LinearImpl>()) {
    linear->packed_ = std::make_shared<cpu::PackedLinear>(cpu::rows_of(linear->weight),
                                                          cpu::rows_of(linear->bias)[0], precision);
  } else if (auto* norm = module.as<NormImpl>()) {
    norm->tuned_ = true;
  }
  for (const auto& child : module.children()) {
    tune(*child, precision);
  }
}

}  // namespace espalier::layers

#include <ATen/ExpandUtils.h>
#include <ATen/Parallel.h>
#include <torch/csrc/autograd/custom_function.h>

#include "espalier/layers.h"
#include "layers/batched.h"

namespace espalier::layers {
namespace {

/// With a size below this, rounding the factors takes longer than it saves.
constexpr std::int64_t worth_rounding = 64;

bool is_transposed(const torch::Tensor& x) {
  return x.stride(-1) != 1 && x.size(-1) > 1;
}

/// `x`, copied only if neither its rows nor its columns are contiguous.
torch::Tensor viewable(const torch::Tensor& x) {
  return is_transposed(x) && x.stride(-2) != 1 ? x.contiguous() : x;
}

/// The matrix number `index` of `x` [..., rows, columns], as it is stored.
cpu::Matrix matrix_at(const torch::Tensor& x, std::int64_t index) {
  const torch::IntArrayRef sizes = x.sizes();
  const torch::IntArrayRef strides = x.strides();
  auto* first = static_cast<float*>(x.data_ptr());
  for (std::int64_t dimension = x.dim() - 3; dimension >= 0; --dimension) {
    first += index % sizes[dimension] * strides[dimension];
    index /= sizes[dimension];
  }
  const std::int64_t outer = x.dim() - (is_transposed(x) ? 1 : 2);
  const std::int64_t inner = x.dim() - (is_transposed(x) ? 2 : 1);
  return {first, static_cast<int>(sizes[outer]), static_cast<int>(sizes[inner]), strides[outer]};
}

/// [..., n, k] by [..., k, m], with the same leading sizes, plus `bias` [m] if that is defined.
torch::Tensor multiplied(const torch::Tensor& left, const torch::Tensor& right,
                         const torch::Tensor& bias = {}) {
  const torch::Tensor a = viewable(left);
  const torch::Tensor b = viewable(right);
  at::DimVector shape(a.sizes());
  shape.back() = b.size(-1);
  torch::Tensor out = at::empty(shape, a.options());
  std::vector<cpu::Multiplication> all(out.numel() / (out.size(-2) * out.size(-1)));
  for (std::int64_t index = 0; cpu::Multiplication& one : all) {
    one = {matrix_at(a, index), matrix_at(b, index), matrix_at(out, index)};
    ++index;
  }
  const bool large = std::min({a.size(-2), a.size(-1), b.size(-1)}) >= worth_rounding;
  cpu::multiply_all(all, {is_transposed(a), is_transposed(b),
                          bias.defined() ? bias.const_data_ptr<float>() : nullptr,
                          at::get_num_threads(), large && cpu::RoundedProducts::on()});
  return out;
}

struct Product : torch::autograd::Function<Product> {
  using Context = torch::autograd::AutogradContext;
  using Tensors = torch::autograd::variable_list;

  static torch::Tensor forward(Context* context, const torch::Tensor& a, const torch::Tensor& b,
                               const std::optional<torch::Tensor>& bias) {
    context->save_for_backward({a, b});
    context->saved_data["biased"] = bias.has_value();
    return multiplied(a, b, bias.value_or(torch::Tensor()));
  }

  static Tensors backward(Context* context, const Tensors& gradients) {
    const Tensors saved = context->get_saved_variables();
    const torch::Tensor& a = saved[0];
    const torch::Tensor& b = saved[1];
    const torch::Tensor& out = gradients[0];
    Tensors inputs(3);
    if (context->needs_input_grad(0)) {
      inputs[0] = multiplied(out, b.mT());
    }
    if (context->needs_input_grad(1)) {
      // In the layout of `b`, so that a weight's gradient need not be copied.
      inputs[1] = is_transposed(b) ? multiplied(out.mT(), a).mT() : multiplied(a.mT(), out);
    }
    if (context->saved_data["biased"].toBool()) {
      inputs[2] = out.sum(0);
    }
    return inputs;
  }
};

bool suits_kernels(const torch::Tensor& x) {
  return x.is_cpu() && x.scalar_type() == torch::kFloat && x.dim() >= 2 && x.numel() > 0;
}

torch::Tensor product(const torch::Tensor& a, const torch::Tensor& b,
                      const std::optional<torch::Tensor>& bias = std::nullopt) {
  return torch::GradMode::is_enabled() ? Product::apply(a, b, bias)
                                       : multiplied(a, b, bias.value_or(torch::Tensor()));
}

}  // namespace

torch::Tensor matmul(const torch::Tensor& a, const torch::Tensor& b, const torch::Tensor& bias) {
  TORCH_CHECK(!bias.defined() || (b.dim() == 2 && bias.sizes() == b.sizes().slice(1)), "a bias of ",
              bias.sizes(), " does not fit a factor of ", b.sizes());
  // libtorch also words the error for factors that do not fit.
  if (!suits_kernels(a) || !suits_kernels(b) || a.size(-1) != b.size(-2)) {
    return bias.defined() ? torch::linear(a, b.t(), bias) : a.matmul(b);
  }
  if (b.dim() == 2) {
    at::DimVector shape(a.sizes());
    shape.back() = b.size(1);
    const auto added = bias.defined() ? std::optional(bias.contiguous()) : std::nullopt;
    // Unlike a view, this may be changed in place at no cost to the backward pass.
    return at::_unsafe_view(product(a.flatten(0, -2), b, added), shape);
  }
  const std::vector<std::int64_t> leading =
      at::infer_size(a.sizes().slice(0, a.dim() - 2), b.sizes().slice(0, b.dim() - 2));
  const auto spread = [&](const torch::Tensor& x) {
    std::vector<std::int64_t> shape = leading;
    shape.insert(shape.end(), {x.size(-2), x.size(-1)});
    return x.expand(shape);
  };
  return product(spread(a), spread(b));
}

}  // namespace espalier::layers

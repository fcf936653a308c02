#include "tensor/state_dict.h"

#include <fmt/format.h>
#include <torch/utils.h>
#include <cmath>

#include "io/quoting.h"

namespace espalier {

NamedTensors state_of(const torch::nn::Module& module) {
  NamedTensors state;
  for (const auto& entry : module.named_parameters()) {
    state.emplace(entry.key(), entry.value());
  }
  for (const auto& entry : module.named_buffers()) {
    if (const std::string& path = entry.key(); path[path.rfind('.') + 1] != '_') {
      state.emplace(path, entry.value());
    }
  }
  return state;
}

StoredTensors store(const NamedTensors& tensors, bool half) {
  StoredTensors saved;
  for (const auto& [name, tensor] : tensors) {
    // Counters would lose their value as 16-bit floats.
    const bool halved = half && tensor.is_floating_point();
    const auto stored =
        tensor.detach().to(torch::kCPU, halved ? torch::kHalf : torch::kFloat).contiguous();
    saved[name] = {
        halved, stored.sizes().vec(),
        SharedBytes(std::string(static_cast<const char*>(stored.data_ptr()), stored.nbytes()))};
  }
  return saved;
}

torch::Tensor as_floats(const StoredTensor& stored) {
  return torch::from_blob(const_cast<char*>(stored.bytes.view().data()), stored.shape,
                          stored.half ? torch::kHalf : torch::kFloat)
      .to(torch::kFloat, /*non_blocking=*/false, /*copy=*/true);
}

void restore(const StoredTensors& saved, const NamedTensors& tensors) {
  const torch::NoGradGuard no_gradients;
  for (const auto& [name, tensor] : tensors) {
    const auto found = saved.find(name);
    if (found == saved.end() || tensor.sizes() != found->second.shape) {
      throw ModelError(c10::str("the weights do not fit the model's options: there is no ",
                                quote(name), " of shape ", tensor.sizes()));
    }
    const auto stored = as_floats(found->second);
    // The tuned kernels would hide it.
    if (stored.numel() > 0 && std::isnan(stored.max().item<float>())) {
      throw ModelError(fmt::format("the weights {} hold NaN", quote(name)));
    }
    tensor.copy_(stored);
  }
  if (saved.size() != tensors.size()) {
    throw ModelError(
        fmt::format("the weights do not fit the model's options: there are {} tensors, not {}",
                    saved.size(), tensors.size()));
  }
}

}  // namespace espalier

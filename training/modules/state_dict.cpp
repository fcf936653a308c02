#include "training/modules/state_dict.h"

#include <torch/utils.h>
#include <cmath>
#include <format>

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

Blobs store(const NamedTensors& tensors, bool half) {
  Blobs blobs;
  for (const auto& [name, tensor] : tensors) {
    // Counters would lose their value as 16-bit floats.
    const bool halved = half && tensor.is_floating_point();
    const auto stored =
        tensor.detach().to(torch::kCPU, halved ? torch::kHalf : torch::kFloat).contiguous();
    blobs[name] = {halved,
                   stored.sizes().vec(),
                   {static_cast<const char*>(stored.data_ptr()), stored.nbytes()}};
  }
  return blobs;
}

void restore(const Blobs& blobs, const NamedTensors& tensors) {
  const torch::NoGradGuard no_gradients;
  for (const auto& [name, tensor] : tensors) {
    const auto found = blobs.find(name);
    if (found == blobs.end() || tensor.sizes() != found->second.shape) {
      throw ModelError(c10::str("the weights do not fit the model's options: there is no ",
                                quote(name), " of shape ", tensor.sizes()));
    }
    const Blob& blob = found->second;
    const auto stored = torch::from_blob(const_cast<char*>(blob.bytes.data()), blob.shape,
                                         blob.half ? torch::kHalf : torch::kFloat)
                            .to(torch::kFloat);
    // The tuned kernels would hide it.
    if (stored.numel() > 0 && std::isnan(stored.max().item<float>())) {
      throw ModelError(std::format("the weights {} hold NaN", quote(name)));
    }
    tensor.copy_(stored);
  }
  if (blobs.size() != tensors.size()) {
    throw ModelError(
        std::format("the weights do not fit the model's options: there are {} tensors, not {}",
                    blobs.size(), tensors.size()));
  }
}

}  // namespace espalier

#pragma once

#include <torch/types.h>

#include "layers/cuda/lstm_kernel.h"

namespace espalier::cuda {

/// Queues a kernel on the current stream.
using LstmLauncher = void (*)(const LstmKernel& kernel);

/// That for a type of device, which whoever brings the device sets before it is used. Or null.
LstmLauncher& lstm_launcher(c10::DeviceType type);

/// A BiLSTM's states [B, n, 2h] in one launch, and its first derivative in another. `inputs`
/// [B, n, 2, 4h] is what the input and the biases add to the gates, and `recurrent` is [2, 4h, h].
/// The states of padding are zero.
torch::Tensor run_bilstm(const torch::Tensor& inputs, const torch::Tensor& recurrent,
                         const torch::Tensor& lengths);

}  // namespace espalier::cuda

#pragma once

#include <torch/nn.h>
#include <map>
#include <string>

#include "model/tensor_file.h"

namespace espalier {

using NamedTensors = std::map<std::string, torch::Tensor>;

/// A module's parameters and buffers, sharing their storage. A buffer whose name starts with an
/// underscore is left out.
NamedTensors state_of(const torch::nn::Module& module);

StoredTensors store(const NamedTensors& tensors, bool half = false);

/// A copy, on the host.
torch::Tensor as_floats(const StoredTensor& stored);

/// Overwrites `tensors`. Throws ModelError unless `saved` has exactly their names and
/// shapes.
void restore(const StoredTensors& saved, const NamedTensors& tensors);

}  // namespace espalier

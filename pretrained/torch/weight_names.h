#pragma once

#include <torch/nn.h>
#include <map>
#include <string>

#include "pretrained/spec.h"

namespace espalier::pretrained {

/// The weights of a LanguageModel, out of those that `transformers` saved for any task.
/// Throws ModelError if one is missing, or is not of the shape that `spec` gives it.
std::map<std::string, torch::Tensor> rename_weights(
    const std::map<std::string, torch::Tensor>& saved, const Spec& spec);

}  // namespace espalier::pretrained

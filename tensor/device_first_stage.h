#pragma once

#include "decoder/cuda/accelerator.h"
#include "engine/first_stage_network.h"

namespace espalier {

/// To be called within a lane. `accelerator` must outlive the result. `weights` are such as
/// `make_cpu_first_stage` has accepted.
std::unique_ptr<const FirstStageNetwork> make_device_first_stage(
    const cuda::Accelerator& accelerator, const ModelInfo& info, const StoredTensors& weights,
    bool bf16);

}  // namespace espalier

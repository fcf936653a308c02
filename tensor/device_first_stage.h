#pragma once

#include "decoder/cuda/accelerator.h"
#include "engine/first_stage_network.h"
#include "tensor/memory_gate.h"

namespace espalier {

/// To be called within a lane. The first two arguments must outlive the result. `weights` are such
/// as `make_cpu_first_stage` has accepted.
std::unique_ptr<const FirstStageNetwork> make_device_first_stage(
    const cuda::Accelerator& accelerator, MemoryGate& gate, const ModelInfo& info,
    const StoredTensors& weights, bool bf16);

}  // namespace espalier

#pragma once

#include <cuda_runtime_api.h>

#include "decoder/cuda/step_arguments.h"

namespace espalier::cuda {

/// Whether the current GPU can run the step kernel.
cudaError_t probe_kernel();

/// Queues one step for every utterance.
cudaError_t launch_kernel(const StepArguments& arguments, cudaStream_t stream);

}  // namespace espalier::cuda

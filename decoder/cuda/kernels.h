#pragma once

#include <cuda_runtime_api.h>

#include "decoder/cuda/parsing_kernel.h"
#include "layers/cuda/lstm_kernel.h"

namespace espalier::cuda {

/// Whether the current GPU can run this build's kernels.
cudaError_t probe_kernels();

cudaError_t launch_kernel(const ParsingKernel& kernel, cudaStream_t stream);
cudaError_t launch_kernel(const LstmKernel& kernel, cudaStream_t stream);

}  // namespace espalier::cuda

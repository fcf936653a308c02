#pragma once

#include <variant>

#include "decoder/cuda/decoder_kernel.h"
#include "decoder/cuda/first_stage_kernels.h"
#include "decoder/cuda/search_kernel.h"
#include "layers/cuda/encoder_kernel.h"

namespace espalier::cuda {

/// Each that parsing launches.
using ParsingKernel = std::variant<TaggerKernel, DraftKernel, EncoderKernel, ProductKernel,
                                   SearchKernel<DeviceDecoder>>;

}  // namespace espalier::cuda

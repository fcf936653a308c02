#pragma once

#include <variant>

#include "cuda/ladder_model.h"
#include "decoder/cuda/decoder_kernel.h"
#include "layers/cuda/lstm_kernel.h"

namespace espalier::test {

using AnyKernel = std::variant<cuda::SearchKernel<cuda::DeviceDecoder>,
                               cuda::SearchKernel<LadderModel>, cuda::LstmKernel>;

/// Runs a kernel's own source for each of its blocks. fibres.cpp and threads.cpp each define it.
void run_on_host(const AnyKernel& kernel);

inline int blocks_of(const AnyKernel& kernel) {
  return std::visit([](const auto& any) { return any.blocks(); }, kernel);
}

}  // namespace espalier::test

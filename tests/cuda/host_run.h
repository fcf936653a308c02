#pragma once

#include <variant>

#include "cuda/ladder_model.h"
#include "decoder/cuda/parsing_kernel.h"
#include "layers/cuda/lstm_kernel.h"

namespace espalier::test {

/// A kernel, whatever its type.
class AnyKernel {
 public:
  template <typename Kernel>
  AnyKernel(const Kernel& kernel) : kernel_(kernel) {}

  int blocks() const {
    int count = 0;
    visit([&](const auto& any) { count = any.blocks(); });
    return count;
  }

  void visit(const auto& work) const {
    if (const auto* parsing = std::get_if<cuda::ParsingKernel>(&kernel_)) {
      std::visit(work, *parsing);
    } else if (const auto* lstm = std::get_if<cuda::LstmKernel>(&kernel_)) {
      work(*lstm);
    } else {
      work(std::get<cuda::SearchKernel<LadderModel>>(kernel_));
    }
  }

 private:
  std::variant<cuda::ParsingKernel, cuda::LstmKernel, cuda::SearchKernel<LadderModel>> kernel_;
};

/// Runs a kernel's own source for each of its blocks. fibres.cpp and threads.cpp each define it.
void run_on_host(const AnyKernel& kernel);

}  // namespace espalier::test

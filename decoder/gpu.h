#pragma once

#include <string>

#include "espalier/parser.h"

namespace espalier::cuda {

class Accelerator;

/// Less work at once might fit.
class OutOfDeviceMemory : public Error {
 public:
  OutOfDeviceMemory() : Error("the GPU has too little free memory; free some, or use the CPU") {}
};

/// The first GPU that the process can see.
struct Gpu {
  /// Null if there is none that can be used.
  const Accelerator* accelerator = nullptr;
  /// Its name, or else what is missing.
  std::string description;
};

/// What a libespalier_torch that has CUDA does for `gpu`.
struct TorchGpu {
  static constexpr const char* symbol = "espalier_torch_gpu";

  Gpu (*find)();
};

/// Whether there is an NVIDIA driver, which is quick to tell.
bool has_driver();

/// Whether this build can also use it. Only `gpu` finds out if there is a card.
bool may_have_gpu();

/// Where there may be a GPU, the first call loads libtorch and starts CUDA.
const Gpu& gpu();

/// Null stands for the CPU. Throws Error if `device` asks for a GPU and there is none.
inline const Accelerator* accelerator_for(Device device) {
  if (device == Device::cuda && gpu().accelerator == nullptr) {
    throw Error("cannot run on a GPU: " + gpu().description);
  }
  return device == Device::cpu ? nullptr : gpu().accelerator;
}

}  // namespace espalier::cuda

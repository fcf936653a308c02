// Stands in for gpu.cpp in a build that cannot link it.

#include "decoder/cuda/gpu.h"

namespace espalier::cuda {

const Gpu& gpu() {
#ifdef ESPALIER_HAS_KERNELS
  static const Gpu none{nullptr,
                        "this build's libtorch has no CUDA support; `./dev --cuda build` gets one"};
#else
  static const Gpu none{nullptr, "this build has no CUDA kernels, because nvcc was not found"};
#endif
  return none;
}

}  // namespace espalier::cuda

#include "decoder/gpu.h"

#include <dlfcn.h>

#include "plugins/build_features.h"
#include "plugins/torch_library.h"

namespace espalier::cuda {
namespace {

/// Whatever can be told without libtorch is told first, since that takes a second to load.
Gpu look_for_gpu() try {
  if (!installed_libtorch()) {
    return {nullptr, "this is only the runtime; `./dev --cuda build` builds all that a GPU needs"};
  }
  if constexpr (!build::has_kernels) {
    return {nullptr, "this build has no CUDA kernels, because nvcc was not found"};
  }
  if constexpr (!build::has_gpu) {
    return {nullptr, "this build's libtorch has no CUDA support; `./dev --cuda build` gets one"};
  }
  if (!has_driver()) {
    return {nullptr, "no NVIDIA driver is installed"};
  }
  return from_torch_library<TorchGpu>("a GPU").find();
} catch (const Error& error) {
  return {nullptr, error.what()};
}

}  // namespace

bool has_driver() {
  static const bool found = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL) != nullptr;
  return found;
}

bool may_have_gpu() {
  return build::has_gpu && has_driver() && installed_libtorch();
}

const Gpu& gpu() {
  static const Gpu found = look_for_gpu();
  return found;
}

}  // namespace espalier::cuda

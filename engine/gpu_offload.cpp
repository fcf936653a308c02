#include "engine/gpu_offload.h"

#include <fmt/format.h>

namespace espalier {

GpuOffload::GpuOffload(ModelInfo info, StoredTensors weights, ParserOptions options, FindGpu find,
                       Seconds patience)
    : info_(std::move(info)),
      weights_(std::move(weights)),
      options_(std::move(options)),
      find_(std::move(find)),
      patience_(patience) {}

std::shared_ptr<const Searcher> GpuOffload::searcher_for(
    std::size_t texts, const std::function<Seconds()>& time_on_cpu) {
  if (texts < fewest_in_a_batch) {
    return nullptr;
  }
  if (const std::scoped_lock lock(mutex_); !outcome_.empty()) {
    return searcher_;
  }
  const Seconds estimate = time_on_cpu();
  {
    const std::scoped_lock lock(mutex_);
    patience_ -= estimate;
    if (patience_ > Seconds::zero()) {
      return searcher_;
    }
  }
  start();
  return searcher_;
}

void GpuOffload::start() {
  const std::scoped_lock lock(mutex_);
  if (!outcome_.empty()) {
    return;
  }
  try {
    const cuda::Gpu gpu = options_.precision == Precision::int8
                              ? cuda::Gpu{nullptr, "int8 runs only on the CPU"}
                              : find_();
    if (gpu.accelerator == nullptr) {
      throw Error(gpu.description);
    }
    searcher_ = make_searcher({info_, weights_, options_, gpu.accelerator});
    outcome_ = fmt::format("the {}, and the CPU for small batches", gpu.description);
  } catch (const std::exception& error) {
    outcome_ = fmt::format("the CPU, and not the GPU: {}", error.what());
  }
}

bool GpuOffload::has_failed() const {
  const std::scoped_lock lock(mutex_);
  return !outcome_.empty() && !searcher_;
}

std::string GpuOffload::describe() const {
  const std::scoped_lock lock(mutex_);
  return outcome_.empty() ? "the CPU, until there is enough work to repay starting the GPU; "
                            "--device cuda takes the GPU at once"
                          : outcome_;
}

}  // namespace espalier

#include "engine/gpu_offload.h"

#include <fmt/format.h>

namespace espalier {

GpuOffload::GpuOffload(ModelInfo info, StoredTensors weights, ParserOptions options, FindGpu find)
    : info_(std::move(info)),
      weights_(std::move(weights)),
      options_(std::move(options)),
      find_(std::move(find)) {}

std::shared_ptr<const Searcher> GpuOffload::searcher_for(std::size_t texts, int threads) {
  if (texts < fewest_in_a_batch) {
    return nullptr;
  }
  if (offered_.fetch_add(texts) + texts >= fewest_to_start * threads) {
    start();
  }
  const std::scoped_lock lock(mutex_);
  return searcher_;
}

void GpuOffload::start() try {
  if (tried_.exchange(true)) {
    return;
  }
  const cuda::Gpu gpu = options_.precision == Precision::int8
                            ? cuda::Gpu{nullptr, "int8 runs only on the CPU"}
                            : find_();
  if (gpu.accelerator == nullptr) {
    throw Error(gpu.description);
  }
  auto searcher = make_searcher({info_, weights_, options_, gpu.accelerator});
  const std::scoped_lock lock(mutex_);
  searcher_ = std::move(searcher);
  outcome_ = fmt::format("the {}, and the CPU for small batches", gpu.description);
} catch (const std::exception& error) {
  const std::scoped_lock lock(mutex_);
  outcome_ = fmt::format("the CPU, and not the GPU: {}", error.what());
}

bool GpuOffload::has_failed() const {
  const std::scoped_lock lock(mutex_);
  return !outcome_.empty() && !searcher_;
}

std::string GpuOffload::describe() const {
  const std::scoped_lock lock(mutex_);
  return outcome_.empty() ? fmt::format(
                                "the CPU, until large batches come to {} utterances for each "
                                "thread; --device cuda takes the GPU at once",
                                fewest_to_start)
                          : outcome_;
}

}  // namespace espalier

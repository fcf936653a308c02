#include "engine/devices.h"

#include <fmt/format.h>

namespace espalier {

Placement Placement::of(const ParserOptions& options) {
  if (options.device != Device::automatic) {
    return {cuda::accelerator_for(options.device)};
  }
  if (!cuda::has_driver()) {
    return {};
  }
  Placement placement{.find_gpu = cuda::gpu};
  if (!cuda::may_have_gpu() || options.precision == Precision::int8) {
    placement.patience = Seconds::min();  // Trying fails at once, and gives the reason.
  }
  return placement;
}

Devices::Devices(const ModelInfo& info, const StoredTensors& weights, const ParserOptions& options,
                 Placement placement)
    : home_(make_searcher({info, weights, options, placement.accelerator})),
      placement_(std::move(placement)) {
  if (placement_.find_gpu) {
    offload_ = Offload::untried;
    model_ = std::make_unique<Model>(info, weights, options);
    if (placement_.patience < Seconds::zero()) {
      try_gpu();
    }
  }
}

const Searcher& Devices::choose(std::size_t utterances,
                                const std::function<Seconds()>& time_at_home) {
  if (utterances < fewest_to_offload) {
    return *home_;
  }
  std::unique_lock lock(mutex_);
  if (offload_ == Offload::untried) {
    lock.unlock();
    const Seconds estimate = time_at_home();
    lock.lock();
    placement_.patience -= estimate;
    if (offload_ == Offload::untried && placement_.patience <= Seconds::zero()) {
      try_gpu();
    }
  }
  return offload_ == Offload::running ? *gpu_ : *home_;
}

void Devices::try_gpu() try {
  if (model_->options.precision == Precision::int8) {
    throw Error("int8 runs only on the CPU");
  }
  const auto [accelerator, description] = placement_.find_gpu();
  if (accelerator == nullptr) {
    throw Error(description);
  }
  gpu_ = make_searcher({model_->info, model_->weights, model_->options, accelerator});
  about_gpu_ = description;
  offload_ = Offload::running;
} catch (const std::exception& error) {
  about_gpu_ = error.what();
  offload_ = Offload::failed;
}

Device Devices::device() const {
  const std::scoped_lock lock(mutex_);
  if (offload_ == Offload::untried || offload_ == Offload::running) {
    return Device::automatic;
  }
  return home_->is_on_gpu() ? Device::cuda : Device::cpu;
}

std::string Devices::describe() const {
  const std::scoped_lock lock(mutex_);
  switch (offload_) {
    case Offload::untried:
      return "the CPU, until there is enough work to repay starting the GPU; "
             "--device cuda takes the GPU at once";
    case Offload::running:
      return fmt::format("the {}, and the CPU for small batches", about_gpu_);
    case Offload::failed:
      return "the CPU, and not the GPU: " + about_gpu_;
    case Offload::none:
      break;
  }
  return home_->is_on_gpu() ? "the " + cuda::gpu().description : "the CPU";
}

}  // namespace espalier

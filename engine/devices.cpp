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

Devices::Devices(const ModelInfo& info, const StoredTensors& weights,
                 const StoredTensors& first_stage, const ParserOptions& options,
                 Placement placement)
    : home_(make_searcher({info, weights, first_stage, options, placement.accelerator})),
      placement_(std::move(placement)) {
  if (placement_.find_gpu) {
    offload_ = Offload::untried;
    model_ = std::make_unique<Model>(info, weights, first_stage, options);
    if (placement_.patience < Seconds::zero()) {
      std::unique_lock lock(mutex_);
      try_gpu(lock);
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
    if (pace_at_home_ == Seconds::max()) {
      pace_at_home_ = estimate / utterances;
    }
    if (offload_ == Offload::untried && placement_.patience <= Seconds::zero()) {
      try_gpu(lock);
    }
  }
  if (offload_ != Offload::running) {
    return *home_;
  }
  // A GPU is slow only while it warms up or has a queue, so it is given another try before long.
  // A slow batch on the CPU is forgotten too, but trying that again may cost far more.
  pace_on_gpu_ *= 0.95;
  pace_at_home_ *= 0.999;
  return pace_on_gpu_ < pace_at_home_ ? *gpu_ : *home_;
}

void Devices::record(const Searcher& searcher, std::size_t utterances, Seconds taken) {
  if (utterances >= fewest_to_offload) {
    const std::scoped_lock lock(mutex_);
    (&searcher == home_.get() ? pace_at_home_ : pace_on_gpu_) = taken / utterances;
  }
}

void Devices::try_gpu(std::unique_lock<std::mutex>& lock) {
  offload_ = Offload::starting;
  lock.unlock();
  std::unique_ptr<const Searcher> searcher;
  std::string about;
  try {
    const auto& [info, weights, first_stage, options] = *model_;
    if (options.precision == Precision::int8) {
      throw Error("int8 runs only on the CPU");
    }
    const auto [accelerator, description] = placement_.find_gpu();
    if (accelerator != nullptr) {
      searcher = make_searcher({info, weights, first_stage, options, accelerator});
    }
    about = description;
  } catch (const std::exception& error) {
    about = error.what();
  }
  lock.lock();
  offload_ = searcher ? Offload::running : Offload::failed;
  gpu_ = std::move(searcher);
  about_gpu_ = std::move(about);
}

Device Devices::device() const {
  const std::scoped_lock lock(mutex_);
  if (offload_ != Offload::none && offload_ != Offload::failed) {
    return Device::automatic;
  }
  return home_->is_on_gpu() ? Device::cuda : Device::cpu;
}

std::string Devices::describe() const {
  const std::scoped_lock lock(mutex_);
  switch (offload_) {
    case Offload::untried:
    case Offload::starting:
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

#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "engine/searcher.h"

namespace espalier {

using Seconds = std::chrono::duration<double>;

/// Where a model is to run.
struct Placement {
  /// For every batch. Null stands for the CPU.
  const cuda::Accelerator* accelerator = nullptr;
  /// If there is one, it finds a GPU for the CPU's large batches.
  std::function<cuda::Gpu()> find_gpu = {};
  /// That GPU is started once large batches add up to so long on the CPU, so that a short job never
  /// pays for the start. The default is about what loading libtorch and starting CUDA take. If it
  /// is negative, the GPU is tried as the model loads.
  Seconds patience{1.5};

  /// As `options.device` asks. Throws Error if that is a GPU and there is none.
  static Placement of(const ParserOptions& options);
};

/// A model's searchers, and the choice between them. Threads may share one.
class Devices {
 public:
  /// A smaller batch is done sooner on the CPU.
  static constexpr std::size_t fewest_to_offload = 256;

  /// The weights are as in SearcherSetup. Throws as Parser's constructor does.
  Devices(const ModelInfo& info, const StoredTensors& weights, const StoredTensors& first_stage,
          const ParserOptions& options, Placement placement);

  /// The one that takes whatever is not offloaded.
  const Searcher& home() const { return *home_; }

  /// The one for a batch of so many `utterances`. `time_at_home` estimates what that would take,
  /// and is called only until the GPU has been tried.
  const Searcher& choose(std::size_t utterances, const std::function<Seconds()>& time_at_home);

  /// Notes what a batch took, so that later ones go where they are done sooner.
  void record(const Searcher& searcher, std::size_t utterances, Seconds taken);

  /// `automatic` for as long as large batches may be offloaded.
  Device device() const;

  /// Where batches have been parsed so far, and why not on a GPU that is there.
  std::string describe() const;

 private:
  enum class Offload { none, untried, starting, running, failed };

  /// What the GPU's searcher will be made from.
  struct Model {
    ModelInfo info;
    StoredTensors weights;
    StoredTensors first_stage;
    ParserOptions options;
  };

  /// It lets go of `lock` meanwhile, so that other threads go on parsing.
  void try_gpu(std::unique_lock<std::mutex>& lock);

  std::unique_ptr<const Searcher> home_;
  mutable std::mutex mutex_;
  /// Its `patience` is what is left.
  Placement placement_;
  Offload offload_ = Offload::none;
  std::unique_ptr<const Model> model_;
  std::unique_ptr<const Searcher> gpu_;
  /// What an utterance of a large batch has lately taken on each.
  Seconds pace_at_home_ = Seconds::max();
  Seconds pace_on_gpu_ = Seconds::zero();
  /// The name of that GPU, or why it failed.
  std::string about_gpu_;
};

}  // namespace espalier

#pragma once

#include <chrono>
#include <functional>
#include <mutex>

#include "engine/searcher.h"

namespace espalier {

/// What `Device::automatic` adds to a model on the CPU: a GPU for large batches. Threads may share
/// one.
class GpuOffload {
 public:
  using FindGpu = std::function<cuda::Gpu()>;
  using Seconds = std::chrono::duration<double>;

  /// A smaller batch is done sooner on the CPU.
  static constexpr std::size_t fewest_in_a_batch = 256;
  /// About what loading libtorch and starting CUDA take.
  static constexpr Seconds start_time{1.5};

  /// `weights` are without the boundary tagger's. The GPU is started once large batches add up to
  /// `patience` on the CPU, so that a short job never pays for the start.
  GpuOffload(ModelInfo info, StoredTensors weights, ParserOptions options, FindGpu find,
             Seconds patience);

  /// Null if the CPU should parse a batch of `texts` utterances, or has to. `time_on_cpu` estimates
  /// what that would take, and is called only until the GPU has been tried.
  std::shared_ptr<const Searcher> searcher_for(std::size_t texts,
                                               const std::function<Seconds()>& time_on_cpu);

  /// Tries the GPU now, unless it has been tried.
  void start();

  /// Whether the GPU has been tried, and cannot be used.
  bool has_failed() const;

  /// Where batches have been parsed so far, and why.
  std::string describe() const;

 private:
  ModelInfo info_;
  StoredTensors weights_;
  ParserOptions options_;
  FindGpu find_;
  mutable std::mutex mutex_;
  /// What is left of it.
  Seconds patience_;
  std::shared_ptr<const Searcher> searcher_;
  /// Empty until the GPU has been tried.
  std::string outcome_;
};

}  // namespace espalier

#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include "engine/searcher.h"

namespace espalier {

/// What `Device::automatic` adds to a model on the CPU: a GPU for large batches. Threads may share
/// one.
class GpuOffload {
 public:
  using FindGpu = std::function<cuda::Gpu()>;

  /// A smaller batch is done sooner on the CPU.
  static constexpr std::size_t fewest_in_a_batch = 256;
  /// One thread parses about so many texts in the time that CUDA takes to start. The start waits
  /// until large batches have had as many for each thread, so a short job never pays for it.
  static constexpr std::size_t fewest_to_start = 8192;

  /// `weights` are without the boundary tagger's.
  GpuOffload(ModelInfo info, StoredTensors weights, ParserOptions options, FindGpu find);

  /// Null if the CPU should parse a batch of so many texts on so many threads, or has to. While
  /// one caller starts the GPU, the others go on with the CPU.
  std::shared_ptr<const Searcher> searcher_for(std::size_t texts, int threads);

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
  std::atomic<std::size_t> offered_ = 0;
  std::atomic<bool> tried_ = false;
  mutable std::mutex mutex_;
  std::shared_ptr<const Searcher> searcher_;
  /// Empty until the GPU has been tried.
  std::string outcome_;
};

}  // namespace espalier

#include "engine/searcher.h"

#include <torch/utils.h>
#include <shared_mutex>

#include "decoder/cuda/device_search.h"
#include "training/modules/loaded_model.h"

namespace espalier {
namespace {

using Utterances = std::span<const Utterance* const>;

class CpuSearcher final : public Searcher {
 public:
  CpuSearcher(const ModelInfo& info, const Blobs& weights, const ParserOptions& options,
              const SearchPlan& plan)
      : loaded_(info, weights, options, plan.constrained, nullptr) {}

  /// Small enough to stay in cache.
  bool fits(int count, int tokens, int /*beam*/) const override {
    return count <= (loaded_.items_vary() ? 8 : 64) && count * tokens <= 2 * Limits::tokens;
  }

  std::vector<SearchResult> search(Utterances batch, std::span<const Masks> masks,
                                   const SearchOptions& options) const override {
    const torch::InferenceMode no_gradients;
    return loaded_.search_from_host(loaded_.model().tokenize(batch), masks, options);
  }

 private:
  LoadedModel loaded_;
};

class DeviceSearcher final : public Searcher {
 public:
  DeviceSearcher(const ModelInfo& info, const Blobs& weights, const ParserOptions& options,
                 const SearchPlan& plan, const cuda::Accelerator& accelerator)
      : accelerator_(accelerator),
        launch_(options.launch),
        loaded_(info, weights, options, plan.constrained, &accelerator) {
    if (options.backend == Backend::tuned && plan.constrained &&
        loaded_.model().labels() == nullptr) {
      device_search_ = std::make_unique<cuda::DeviceSearch>(accelerator, loaded_.model().network(),
                                                            plan.options);
    }
  }

  /// Large enough that launching a step costs little for each utterance.
  bool fits(int count, int tokens, int beam) const override {
    return count <= (loaded_.items_vary() ? 128 : 1024) && count * beam <= 8 * 1024 &&
           count * tokens <= 64 * Limits::tokens;
  }

  std::vector<SearchResult> search(Utterances batch, std::span<const Masks> masks,
                                   const SearchOptions& options) const override {
    try {
      const std::shared_lock beside_others(memory_);
      return attempt(batch, masks, options, launch_);
    } catch (const cuda::OutOfDeviceMemory&) {
      const std::scoped_lock alone(memory_);
      return attempt_in_pieces(batch, masks, options);
    }
  }

 private:
  std::vector<SearchResult> attempt(Utterances batch, std::span<const Masks> masks,
                                    const SearchOptions& options, Launch launch) const {
    TokenBatch tokens = loaded_.model().tokenize(batch);
    std::vector<SearchResult> results;
    accelerator_.in_lane([&](int lane) {
      const torch::InferenceMode no_gradients;
      results = device_search_ ? device_search_->run(masks, loaded_.read(std::move(tokens)),
                                                     options, lane, launch)
                               : loaded_.search_from_host(std::move(tokens), masks, options);
    });
    return results;
  }

  /// Halves the pieces until they fit. A graph would only take more memory.
  std::vector<SearchResult> attempt_in_pieces(Utterances batch, std::span<const Masks> masks,
                                              const SearchOptions& options) const {
    std::vector<SearchResult> results;
    for (std::size_t size = (batch.size() + 1) / 2; results.size() < batch.size();) {
      const std::size_t first = results.size();
      size = std::min(size, batch.size() - first);
      if (device_search_) {
        device_search_->release();
      }
      accelerator_.empty_cache();
      try {
        std::ranges::move(
            attempt(batch.subspan(first, size), masks.subspan(first, size), options, Launch::eager),
            std::back_inserter(results));
      } catch (const cuda::OutOfDeviceMemory&) {
        if (size == 1) {
          results.emplace_back();
        }
        size = (size + 1) / 2;
      }
    }
    return results;
  }

  const cuda::Accelerator& accelerator_;
  Launch launch_;
  LoadedModel loaded_;
  /// Null where the search runs on the host.
  std::unique_ptr<cuda::DeviceSearch> device_search_;
  /// A batch that found the device full tries again with no other batch on it.
  mutable std::shared_mutex memory_;
};

}  // namespace

std::unique_ptr<const Searcher> make_searcher(const ModelInfo& info, const Blobs& weights,
                                              const ParserOptions& options, const SearchPlan& plan,
                                              const cuda::Accelerator* accelerator) {
  if (options.backend == Backend::tensor &&
      options.precision.value_or(Precision::fp32) != Precision::fp32) {
    throw Error("the tensor back end computes only in fp32");
  }
  if (accelerator != nullptr && options.precision == Precision::int8) {
    throw Error("int8 runs only on the CPU; add --device cpu");
  }
  if (accelerator == nullptr) {
    return std::make_unique<CpuSearcher>(info, weights, options, plan);
  }
  // A lane is waited for, so the weights are there before any other lane reads them.
  std::unique_ptr<const Searcher> searcher;
  accelerator->in_lane([&](int /*lane*/) {
    searcher = std::make_unique<DeviceSearcher>(info, weights, options, plan, *accelerator);
  });
  return searcher;
}

void set_tensor_threads(int threads) {
  torch::set_num_threads(threads);
}

}  // namespace espalier

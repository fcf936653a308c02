#include <torch/utils.h>
#include <shared_mutex>

#include "decoder/cuda/device_search.h"
#include "layers/one_thread.h"
#include "tensor/searchers.h"

namespace espalier {
namespace {

class DeviceSearcher final : public Searcher {
 public:
  explicit DeviceSearcher(const SearcherSetup& setup)
      : accelerator_(*setup.accelerator), tensors_(setup) {
    if (setup.options.backend == Backend::tuned && !tensors_.model().is_tagger()) {
      device_search_ = std::make_unique<cuda::DeviceSearch>(
          accelerator_, tensors_.model().network(), setup.options.precision == Precision::bf16);
    }
  }

  bool is_on_gpu() const override { return true; }

  /// Large enough that launching the encoder costs little for each utterance. The limits keep the
  /// encoder's tensors, the beams' caches and their branches to some hundreds of megabytes each.
  bool fits(int count, int tokens, int beam) const override {
    const Model& model = tensors_.model();
    const std::int64_t actions =
        !model.is_tagger() ? model.network().space.first_copy + (2 * tokens) : 0;
    return count <= (tensors_.items_vary() ? 128 : 4096) && count * tokens <= 96 * Limits::tokens &&
           count * beam <= 32 * 1024 && actions * count * beam <= 16'000'000;
  }

  std::vector<SearchResult> search(Utterances batch, std::span<const Masks> masks,
                                   const SearchOptions& options) const override {
    const cpu::OneThread alone;
    try {
      std::unique_lock waiting(turnstile_);
      const std::shared_lock beside_others(memory_);
      waiting.unlock();
      return attempt(batch, masks, options);
    } catch (const cuda::OutOfDeviceMemory&) {
      const std::scoped_lock no_new_batch(turnstile_);
      const std::scoped_lock no_other_batch(memory_);
      return attempt_in_pieces(batch, masks, options);
    }
  }

 private:
  std::vector<SearchResult> attempt(Utterances batch, std::span<const Masks> masks,
                                    const SearchOptions& options) const {
    TokenBatch tokens = tensors_.model().tokenize(batch);
    std::vector<SearchResult> results;
    accelerator_.in_lane([&] {
      const torch::InferenceMode no_gradients;
      results = device_search_ && options.constrained
                    ? device_search_->run(masks, tensors_.read(std::move(tokens)), options)
                    : tensors_.search(std::move(tokens), masks, options);
    });
    return results;
  }

  /// Halves the pieces until they fit.
  std::vector<SearchResult> attempt_in_pieces(Utterances batch, std::span<const Masks> masks,
                                              const SearchOptions& options) const {
    std::vector<SearchResult> results;
    for (std::size_t size = (batch.size() + 1) / 2; results.size() < batch.size();) {
      const std::size_t first = results.size();
      size = std::min(size, batch.size() - first);
      accelerator_.empty_cache();
      try {
        std::ranges::move(attempt(batch.subspan(first, size), masks.subspan(first, size), options),
                          std::back_inserter(results));
      } catch (const cuda::OutOfDeviceMemory&) {
        if (size == 1) {
          results.push_back({.out_of_memory = true});
        }
        size = (size + 1) / 2;
      }
    }
    return results;
  }

  const cuda::Accelerator& accelerator_;
  TensorSearcher tensors_;
  /// Null where the search runs on the host.
  std::unique_ptr<cuda::DeviceSearch> device_search_;
  /// A batch that found the device full tries again with no other batch on it.
  mutable std::shared_mutex memory_;
  /// Without it, new batches could keep that one waiting for ever.
  mutable std::mutex turnstile_;
};

}  // namespace

std::unique_ptr<const Searcher> make_device_searcher(const SearcherSetup& setup) {
  // A lane is waited for, so the weights are there before any other lane reads them.
  std::unique_ptr<const Searcher> searcher;
  setup.accelerator->in_lane([&] { searcher = std::make_unique<DeviceSearcher>(setup); });
  return searcher;
}

}  // namespace espalier

#include "engine/searcher.h"

#include <torch/utils.h>
#include <shared_mutex>

#include "decoder/cpu/tuned_scorer.h"
#include "decoder/cuda/device_search.h"
#include "decoder/tensor_scorer.h"
#include "engine/blobs.h"
#include "engine/model.h"

namespace espalier {
namespace {

using Utterances = std::span<const Utterance* const>;

/// A model whose weights will not change.
struct LoadedModel {
  LoadedModel(const ModelInfo& info, const Blobs& weights, const ParserOptions& options,
              torch::Device device, bool cpu_kernels)
      : model(info, Registry(options.plugins), device) {
    restore(weights, state_of(model));
    model.eval();
    if (cpu_kernels) {
      layers::tune(model);
    }
    if (options.precision == Precision::bf16) {
      model.decode_in(torch::kBFloat16);
    }
    const torch::InferenceMode no_gradients;
    preparation = model.prepare_for_good();
  }

  /// Then each utterance has its own vectors for the whole ontology, and takes far more memory.
  bool items_vary() const { return !preparation.fixed; }

  Model model;
  Preparation preparation;
};

class CpuSearcher final : public Searcher {
 public:
  CpuSearcher(const ModelInfo& info, const Blobs& weights, const ParserOptions& options,
              const SearchOptions& search)
      : tuned_(options.backend == Backend::tuned),
        search_(search),
        loaded_(info, weights, options, torch::kCPU, tuned_) {}

  /// Small enough to stay in cache.
  bool fits(int count, int tokens) const override {
    return count <= (loaded_.items_vary() ? 8 : 64) && count * tokens <= 2 * limits::tokens;
  }

  std::vector<SearchResult> search(Utterances batch, std::span<const Masks> masks) const override {
    const torch::InferenceMode no_gradients;
    const Model& model = loaded_.model;
    const Evidence evidence = model.read(model.tokenize(batch), loaded_.preparation);
    const auto make_scorer = tuned_ ? cpu::make_tuned_scorer : make_tensor_scorer;
    return espalier::search(masks, *make_scorer(model.network(), evidence), search_);
  }

 private:
  bool tuned_;
  SearchOptions search_;
  LoadedModel loaded_;
};

class DeviceSearcher final : public Searcher {
 public:
  DeviceSearcher(const ModelInfo& info, const Blobs& weights, const ParserOptions& options,
                 const SearchOptions& search, const cuda::Accelerator& accelerator)
      : accelerator_(accelerator),
        tuned_(options.backend == Backend::tuned),
        launch_(options.launch),
        search_(search),
        loaded_(info, weights, options, accelerator.device(), /*cpu_kernels=*/false),
        device_search_(accelerator, loaded_.model.network(), search) {}

  /// Large enough that launching a step costs little for each utterance.
  bool fits(int count, int tokens) const override {
    return count <= (loaded_.items_vary() ? 128 : 1024) && count * search_.beam <= 8 * 1024 &&
           count * tokens <= 64 * limits::tokens;
  }

  std::vector<SearchResult> search(Utterances batch, std::span<const Masks> masks) const override {
    try {
      const std::shared_lock beside_others(memory_);
      return attempt(batch, masks, launch_);
    } catch (const cuda::OutOfDeviceMemory&) {
      const std::scoped_lock alone(memory_);
      return attempt_in_pieces(batch, masks);
    }
  }

 private:
  std::vector<SearchResult> attempt(Utterances batch, std::span<const Masks> masks,
                                    Launch launch) const {
    const Model& model = loaded_.model;
    TokenBatch tokens = model.tokenize(batch);
    std::vector<SearchResult> results;
    accelerator_.in_lane([&](int lane) {
      const torch::InferenceMode no_gradients;
      const Evidence evidence = model.read(std::move(tokens), loaded_.preparation);
      results =
          tuned_ ? device_search_.run(masks, evidence, lane, launch)
                 : espalier::search(masks, *make_tensor_scorer(model.network(), evidence), search_);
    });
    return results;
  }

  /// Halves the pieces until they fit. A graph would only take more memory.
  std::vector<SearchResult> attempt_in_pieces(Utterances batch,
                                              std::span<const Masks> masks) const {
    std::vector<SearchResult> results;
    for (std::size_t size = (batch.size() + 1) / 2; results.size() < batch.size();) {
      const std::size_t first = results.size();
      size = std::min(size, batch.size() - first);
      device_search_.release();
      try {
        std::ranges::move(
            attempt(batch.subspan(first, size), masks.subspan(first, size), Launch::eager),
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
  bool tuned_;
  Launch launch_;
  SearchOptions search_;
  LoadedModel loaded_;
  mutable cuda::DeviceSearch device_search_;
  /// A batch that found the device full tries again with no other batch on it.
  mutable std::shared_mutex memory_;
};

}  // namespace

std::unique_ptr<const Searcher> make_searcher(const ModelInfo& info, const Blobs& weights,
                                              const ParserOptions& options,
                                              const SearchOptions& search,
                                              const cuda::Accelerator* accelerator) {
  if (options.precision == Precision::bf16 &&
      (accelerator == nullptr || options.backend != Backend::tuned)) {
    throw Error("bf16 needs the tuned back end on a GPU");
  }
  if (accelerator == nullptr) {
    return std::make_unique<CpuSearcher>(info, weights, options, search);
  }
  // A lane is waited for, so the weights are there before any other lane reads them.
  std::unique_ptr<const Searcher> searcher;
  accelerator->in_lane([&](int /*lane*/) {
    searcher = std::make_unique<DeviceSearcher>(info, weights, options, search, *accelerator);
  });
  return searcher;
}

void set_tensor_threads(int threads) {
  torch::set_num_threads(threads);
}

}  // namespace espalier

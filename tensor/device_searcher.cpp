#include <torch/utils.h>
#include <atomic>

#include "layers/one_thread.h"
#include "tensor/device_encoder.h"
#include "tensor/device_first_stage.h"
#include "tensor/searchers.h"

namespace espalier {
namespace {

class DeviceSearcher final : public Searcher {
 public:
  explicit DeviceSearcher(const SearcherSetup& setup)
      : accelerator_(*setup.accelerator), tensors_(setup) {
    const Model& model = tensors_.model();
    // A token passes through about 16 vectors of floats. A tagger does not tell their width.
    constexpr std::int64_t bytes_per_column = 16 * sizeof(float);
    constexpr std::int64_t usual_width = 256;
    const std::int64_t width =
        model.is_tagger() ? usual_width : model.network().gate->weight.size(1);
    const auto& pretrained = setup.info.pretrained;
    row_bytes_ = bytes_per_column * width;
    token_bytes_ =
        row_bytes_ +
        (pretrained && pretrained->layers > 0 ? bytes_per_column * pretrained->width : 0);
    item_bytes_ = Inventory(setup.info.ontology, setup.info.values).item_count() *
                  (tensors_.items_vary() ? row_bytes_ : bytes_per_column);
    if (setup.options.backend != Backend::tuned) {
      return;
    }
    const torch::InferenceMode no_gradients;
    const bool bf16 = setup.options.precision == Precision::bf16 && accelerator_.multiplies_bf16();
    if (setup.info.has_boundary_tagger()) {
      first_stage_ =
          make_device_first_stage(accelerator_, gate_, setup.info, setup.first_stage, bf16);
    }
    if (model.is_tagger()) {
      return;
    }
    search_.emplace(accelerator_, model.network(), tensors_.preparation().fixed, bf16);
    if (auto transformer = model.as_transformer(tensors_.preparation());
        transformer && !tensors_.items_vary()) {
      encoder_.emplace(accelerator_, model, std::move(*transformer), bf16);
    }
  }

  bool is_on_gpu() const override { return true; }
  const FirstStageNetwork* first_stage() const override { return first_stage_.get(); }

  /// Large enough that a launch costs little for each utterance.
  bool fits(int count, int tokens, int /*beam*/) const override {
    return count <= 4096 && count * tokens <= 64 * Limits::tokens;
  }

  /// In pieces that keep within the budget.
  std::vector<SearchResult> search(Utterances batch, std::span<const Masks> masks,
                                   const SearchOptions& options) const override {
    const cpu::OneThread alone;
    std::vector<SearchResult> results;
    for (bool was_full = false; results.size() < batch.size();) {
      const std::size_t first = results.size();
      const auto [size, bytes] = next_piece(batch.subspan(first), options.beam);
      try {
        std::ranges::move(
            take_turn(batch.subspan(first, size), masks.subspan(first, size), options, was_full),
            std::back_inserter(results));
        // A device that was full may not stay so.
        budget_ = std::min(most_bytes, budget_ + (budget_ / 256) + 1);
        was_full = false;
      } catch (const cuda::OutOfDeviceMemory&) {
        if (size > 1) {
          budget_ = bytes / 2;
        } else if (was_full) {
          results.push_back({.out_of_memory = true});
        }
        was_full = true;
      }
    }
    accelerator_.trim_cache();
    return results;
  }

 private:
  /// About what one lane's piece may take of the device's memory.
  static constexpr std::int64_t most_bytes = 160 << 20;

  /// How many of `batch` to take at once, and about how many bytes they need.
  std::pair<std::size_t, std::int64_t> next_piece(Utterances batch, int beam) const {
    std::int64_t size = 0;
    std::int64_t bytes = 0;
    for (int longest = 0; const MatchedText& text : batch) {
      longest = std::max(longest, text.utterance->size());
      const std::int64_t each = (longest * token_bytes_) + (2 * beam * row_bytes_) + item_bytes_;
      if (size > 0 && (size + 1) * each > budget_) {
        break;
      }
      bytes = ++size * each;
    }
    return {size, bytes};
  }

  /// A piece that found the device full tries again `alone`, with no other on it.
  std::vector<SearchResult> take_turn(Utterances batch, std::span<const Masks> masks,
                                      const SearchOptions& options, bool alone) const {
    if (alone) {
      const auto turn = gate_.alone();
      accelerator_.empty_cache();
      return attempt(batch, masks, options);
    }
    const auto turn = gate_.beside_others();
    return attempt(batch, masks, options);
  }

  std::vector<SearchResult> attempt(Utterances batch, std::span<const Masks> masks,
                                    const SearchOptions& options) const {
    if (search_ && encoder_ && options.constrained) {
      const DeviceEncoder::Input input = encoder_->prepare(batch);
      return search_->run(masks, [&] { return encoder_->encode(input); }, options);
    }
    TokenBatch tokens = tensors_.model().tokenize(batch);
    if (search_ && options.constrained) {
      return search_->run(masks, [&] { return encode_with_padding(tokens); }, options);
    }
    std::vector<SearchResult> results;
    accelerator_.in_lane([&] {
      const torch::InferenceMode no_gradients;
      results = tensors_.search(std::move(tokens), masks, options);
    });
    return results;
  }

  cuda::EncodedRows encode_with_padding(TokenBatch& batch) const {
    const Memory memory = tensors_.model().encode(batch, tensors_.preparation());
    cuda::EncodedRows rows{memory.tokens.flatten(0, 1), {}, memory.items};
    for (const std::vector<TokenText>& tokens : batch.tokens) {
      rows.texts.push_back({static_cast<int>(std::ssize(rows.texts) * batch.ids.size(1)),
                            static_cast<int>(tokens.size())});
    }
    return rows;
  }

  const cuda::Accelerator& accelerator_;
  mutable MemoryGate gate_;
  TensorSearcher tensors_;
  // The tensor back end has none of these three, and a tagger only the first.
  std::unique_ptr<const FirstStageNetwork> first_stage_;
  std::optional<cuda::DeviceSearch> search_;
  std::optional<DeviceEncoder> encoder_;

  /// About what is needed for half a place in a beam, for a token, and for an utterance's items.
  std::int64_t row_bytes_ = 0;
  std::int64_t token_bytes_ = 0;
  std::int64_t item_bytes_ = 0;
  mutable std::atomic<std::int64_t> budget_ = most_bytes;
};

}  // namespace

std::unique_ptr<const Searcher> make_device_searcher(const SearcherSetup& setup) {
  // A lane is waited for, so the weights are there before any other lane reads them.
  std::unique_ptr<const Searcher> searcher;
  setup.accelerator->in_lane([&] { searcher = std::make_unique<DeviceSearcher>(setup); });
  return searcher;
}

}  // namespace espalier

#include "tensor/searchers.h"

#include <torch/utils.h>

#include "decoder/cuda/accelerator.h"
#include "decoder/labels/label_search.h"
#include "decoder/torch/tensor_scorer.h"
#include "engine/cpu_searcher.h"
#include "layers/one_thread.h"
#include "tensor/state_dict.h"

namespace espalier {
namespace {

std::unique_ptr<const Searcher> make_torch_searcher(const SearcherSetup& setup) try {
  const cpu::OneThread alone;
  if (setup.accelerator != nullptr) {
    return make_device_searcher(setup);
  }
  return setup.options.backend == Backend::tensor ? std::make_unique<TensorSearcher>(setup)
                                                  : make_adapted_searcher(setup);
} catch (const c10::Error& error) {
  cuda::rethrow(error);
}

}  // namespace

extern "C" const TorchSearchers espalier_torch_searchers = {make_torch_searcher};

TensorSearcher::TensorSearcher(const SearcherSetup& setup)
    : model_(setup.info, Registry(setup.options.plugins),
             setup.accelerator == nullptr ? torch::kCPU : setup.accelerator->device()) {
  restore(setup.weights, state_of(model_));
  model_.eval();
  const torch::InferenceMode no_gradients;
  preparation_ = model_.prepare_for_parsing();
}

bool TensorSearcher::fits(int count, int tokens, int /*beam*/) const {
  return fits_in_cache(count, tokens, items_vary());
}

std::vector<SearchResult> TensorSearcher::search(Utterances batch, std::span<const Masks> masks,
                                                 const SearchOptions& options) const try {
  const cpu::OneThread alone;
  const torch::InferenceMode no_gradients;
  return search(model_.tokenize(batch), masks, options);
} catch (const c10::Error& error) {
  cuda::rethrow(error);
}

std::vector<SearchResult> TensorSearcher::search(TokenBatch batch, std::span<const Masks> masks,
                                                 const SearchOptions& options) const {
  if (!model_.is_tagger()) {
    const EncodedBatch encoded = model_.read(std::move(batch), preparation_);
    return espalier::search(masks, *make_tensor_scorer(model_.network(), encoded), options);
  }
  std::vector<native::Segment> texts;
  for (int first = 0; const std::vector<TokenText>& tokens : batch.tokens) {
    first += texts.emplace_back(first, static_cast<int>(tokens.size())).count;
  }
  const Labelling logits = model_.label(std::move(batch), preparation_);
  return search_logits(model_.labels(), {unpad(logits.tags, texts), to_rows(logits.utterance)},
                       masks, options);
}

}  // namespace espalier

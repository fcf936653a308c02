#include "training/modules/loaded_model.h"

#include <torch/utils.h>

#include "decoder/cpu/tuned_scorer.h"
#include "decoder/cuda/accelerator.h"
#include "decoder/first_choices.h"
#include "decoder/labels/label_search.h"
#include "decoder/torch/tensor_scorer.h"
#include "kernels/instruction_sets.h"
#include "training/modules/state_dict.h"

namespace espalier {

LoadedModel::LoadedModel(const ModelInfo& info, const Blobs& weights, const ParserOptions& options,
                         bool constrained, const cuda::Accelerator* accelerator)
    : constrained_(constrained),
      cpu_kernels_(accelerator == nullptr && options.backend == Backend::tuned),
      model_(info, Registry(options.plugins),
             accelerator == nullptr ? torch::kCPU : accelerator->device()) {
  restore(weights, state_of(model_));
  model_.eval();
  if (cpu_kernels_) {
    layers::tune(model_, options.precision.value_or(cpu::fastest_precision()));
  } else if (options.precision == Precision::bf16) {
    model_.decode_in(torch::kBFloat16);
  }
  const torch::InferenceMode no_gradients;
  preparation_ = model_.prepare_for_good();
}

std::vector<SearchResult> LoadedModel::search_from_host(TokenBatch batch,
                                                        std::span<const Masks> masks,
                                                        const SearchOptions& options) const {
  return model_.labels() == nullptr ? search_walks(std::move(batch), masks, options)
                                    : search_tags(std::move(batch), masks, options);
}

std::vector<SearchResult> LoadedModel::search_walks(TokenBatch batch, std::span<const Masks> masks,
                                                    const SearchOptions& options) const {
  const Evidence evidence = read(std::move(batch));
  const auto make_scorer = cpu_kernels_ ? cpu::make_tuned_scorer : make_tensor_scorer;
  const std::unique_ptr<Scorer> scorer = make_scorer(model_.network(), evidence);
  if (constrained_) {
    return search(masks, *scorer, options);
  }
  std::vector<SearchResult> results;
  for (Walk& walk : first_choices(masks, *scorer, options.max_steps)) {
    results.push_back({{std::move(walk)}});
  }
  return results;
}

std::vector<SearchResult> LoadedModel::search_tags(TokenBatch batch, std::span<const Masks> masks,
                                                   const SearchOptions& options) const {
  const Labelling logits = model_.label(std::move(batch), preparation_);
  const auto tags = logits.tags.log_softmax(2).cpu().contiguous();
  const auto utterances = logits.utterance.cpu().contiguous();
  const auto row_of = [&](const torch::Tensor& all, std::size_t row) {
    const std::size_t size = all.numel() / masks.size();
    return std::span(all.const_data_ptr<float>() + (row * size), size);
  };
  const LabelSet& labels = *model_.labels();
  std::vector<SearchResult> results;
  for (const auto& [support, choice] : masks) {
    const LabelScores scores{row_of(tags, results.size()), row_of(utterances, results.size())};
    results.push_back(constrained_ ? search_labels(labels, scores, choice, options)
                                   : SearchResult{{first_choices(labels, scores, choice)}});
  }
  return results;
}

}  // namespace espalier

#pragma once

#include "engine/searcher.h"
#include "training/modules/model.h"

namespace espalier {

/// A model whose weights will not change, and the searches that the host can run over it.
class LoadedModel {
 public:
  /// As `make_searcher` takes them, and `constrained` as in SearchPlan.
  LoadedModel(const ModelInfo& info, const Blobs& weights, const ParserOptions& options,
              bool constrained, const cuda::Accelerator* accelerator);

  const Model& model() const { return model_; }

  /// Then each utterance has its own vectors for the whole ontology, and takes far more memory.
  bool items_vary() const { return model_.labels() == nullptr && !preparation_.fixed; }

  Evidence read(TokenBatch batch) const { return model_.read(std::move(batch), preparation_); }

  /// The model scores on its own device.
  std::vector<SearchResult> search_from_host(TokenBatch batch, std::span<const Masks> masks,
                                             const SearchOptions& options) const;

 private:
  std::vector<SearchResult> search_walks(TokenBatch batch, std::span<const Masks> masks,
                                         const SearchOptions& options) const;
  std::vector<SearchResult> search_tags(TokenBatch batch, std::span<const Masks> masks,
                                        const SearchOptions& options) const;

  bool constrained_;
  bool cpu_kernels_;
  Model model_;
  Preparation preparation_;
};

}  // namespace espalier

#pragma once

#include "engine/searcher.h"
#include "tensor/model.h"

// The searchers that libespalier asks of libespalier_torch.
namespace espalier {

/// The tensor back end: the modules that training uses score, on the CPU or on an accelerator, and
/// the host searches.
class TensorSearcher final : public Searcher {
 public:
  explicit TensorSearcher(const SearcherSetup& setup);

  bool fits(int count, int tokens, int beam) const override;

  std::vector<SearchResult> search(Utterances batch, std::span<const Masks> masks,
                                   const SearchOptions& options) const override;

  /// The same, for a batch that `model().tokenize` has made.
  std::vector<SearchResult> search(TokenBatch batch, std::span<const Masks> masks,
                                   const SearchOptions& options) const;

  const Model& model() const { return model_; }

  /// Then each utterance has its own vectors for the whole ontology, and takes far more memory.
  bool items_vary() const { return !model_.is_tagger() && !preparation_.fixed; }

  const Preparation& preparation() const { return preparation_; }

 private:
  Model model_;
  Preparation preparation_;
};

/// Either back end on `setup.accelerator`, which must not be null.
std::unique_ptr<const Searcher> make_device_searcher(const SearcherSetup& setup);

/// The plugin's libtorch module on tuned layers, behind the native interface, and the native
/// decoder. This is how a plugin that has no native entry point joins the tuned back end.
std::unique_ptr<const Searcher> make_adapted_searcher(const SearcherSetup& setup);

}  // namespace espalier

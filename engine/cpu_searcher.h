#pragma once

#include <optional>

#include "decoder/cpu/native_decoder.h"
#include "engine/checked_encoder.h"
#include "engine/searcher.h"

namespace espalier {

/// Whether a batch is small enough to stay in a CPU's cache. If `items_vary`, each utterance has
/// its own vectors for the whole ontology, and takes far more memory.
bool fits_in_cache(int count, int tokens, bool items_vary);

/// The tuned back end on the CPU.
class CpuSearcher final : public Searcher {
 public:
  /// Reads the decoder, unless `encoder` is a tagger. `weights` are the whole model's.
  CpuSearcher(CheckedEncoder encoder, const ModelInfo& info, const Plugin& plugin,
              const native::Weights& weights);

  bool fits(int count, int tokens, int beam) const override;

  std::vector<SearchResult> search(Utterances batch, std::span<const Masks> masks,
                                   const SearchOptions& options) const override;

 private:
  CheckedEncoder encoder_;
  std::optional<cpu::DecoderWeights> decoder_;
  /// Empty unless the encoder has shared items.
  cpu::ActionVectors shared_actions_;
};

}  // namespace espalier

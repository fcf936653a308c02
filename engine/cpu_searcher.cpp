#include "engine/cpu_searcher.h"

#include "decoder/cpu/tuned_scorer.h"
#include "decoder/labels/label_search.h"

namespace espalier {
namespace {

/// glibc hands free memory back to the system once there is twice as much as the largest block that
/// was ever freed. Each batch would then fault its tensors in again, which took a fifth of the
/// time. Freeing one large block raises that limit. Unlike mallopt, it overrides no setting of the
/// host's.
void keep_memory_between_batches() {
  void* const volatile block = ::operator new(8 << 20);
  ::operator delete(block);
}

}  // namespace

bool fits_in_cache(int count, int tokens, bool items_vary) {
  if (items_vary) {
    return count <= 8 && count * tokens <= Limits::tokens;
  }
  return count <= 128 && count * tokens <= 2 * Limits::tokens;
}

CpuSearcher::CpuSearcher(CheckedEncoder encoder, const ModelInfo& info, const Plugin& plugin,
                         const native::Weights& weights)
    : encoder_(std::move(encoder)) {
  keep_memory_between_batches();
  if (encoder_.is_tagger()) {
    return;
  }
  const DecoderConfig config(info.options_for(plugin), encoder_.width());
  const cpu::DecoderWeights& decoder =
      decoder_.emplace(weights / "decoder", Inventory(info.ontology, info.values), config);
  if (encoder_.shared_items().rows > 0) {
    shared_actions_ = action_vectors(decoder, encoder_.shared_items());
  }
}

bool CpuSearcher::fits(int count, int tokens, int /*beam*/) const {
  return fits_in_cache(count, tokens, decoder_ && encoder_.shared_items().rows == 0);
}

std::vector<SearchResult> CpuSearcher::search(Utterances batch, std::span<const Masks> masks,
                                              const SearchOptions& options) const {
  const native::TokenBatch tokens = encoder_.tokenize(batch);
  if (!decoder_) {
    return search_logits(encoder_.labels(), encoder_.label(tokens), masks, options);
  }
  const cpu::DecoderInput input =
      decoder_input(*decoder_, shared_actions_, encoder_.encode(tokens), tokens.texts);
  return espalier::search(masks, *make_tuned_scorer(*decoder_, input), options);
}

}  // namespace espalier

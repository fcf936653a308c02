#include "engine/first_stage.h"

#include <algorithm>

namespace espalier {
namespace {

/// `first` is the place of its first token in `tagged`.
Cuts find_cuts(const Piece& whole, const TaggedTokens& tagged, int first, PieceStore& store) {
  const int size = whole.utterance->size();
  const TokenSpan rest =
      tagged.dressing.empty()
          ? TokenSpan{0, size - 1}
          : without_dressing(*whole.utterance, std::span(tagged.dressing).subspan(first, size),
                             *whole.supported);
  const Piece undressed = store.part(whole, rest);
  const Utterance& words = *undressed.utterance;
  return {undressed, rest.first,
          likely_segments(words,
                          std::span(tagged.boundaries).subspan(first + rest.first, words.size()))};
}

bool has_one_chain(const SegmentLattice& lattice) {
  const auto overlap = [](const ScoredSpan& one, const ScoredSpan& next) {
    return next.span.first <= one.span.last;
  };
  return std::ranges::adjacent_find(lattice.segments, overlap) == lattice.segments.end();
}

}  // namespace

SegmentedBatch SegmentedBatch::uncut(std::span<const Piece> wholes) {
  SegmentedBatch batch{
      {}, {wholes.begin(), wholes.end()}, std::vector<SearchResult>(wholes.size())};
  for (const Piece& whole : wholes) {
    batch.cuts.push_back({whole, 0, espalier::uncut(*whole.utterance)});
  }
  return batch;
}

FirstStage::FirstStage(const ModelInfo& info, const StoredTensors& weights, Precision precision,
                       bool early_exit, std::shared_ptr<const WordAccountant> accountant)
    : FirstStage(info, view_weights(weights, precision), weights) {
  if (early_exit && drafter_ && info.early_exit) {
    exit_threshold_ = info.early_exit->threshold;
  }
  accountant_ = std::move(accountant);
}

FirstStage::FirstStage(const ModelInfo& info, const native::Weights& weights,
                       const StoredTensors& stored)
    : tagger_(info, weights, stored) {
  if (info.has_drafts()) {
    drafter_.emplace(Inventory(info.ontology, info.values), weights / std::string(Drafter::prefix),
                     tagger_.state_width());
  }
  weights.check_all_read();
}

bool FirstStage::explains(const Draft& draft, const Piece& segment) const {
  const Doubts doubts =
      accountant_
          ->account(draft.clauses, segment.scope->choice, *segment.utterance, *segment.allowed)
          .doubts;
  using enum Doubt;
  return std::ranges::none_of(std::array{unexplained_word, similar_word, repair},
                              [&](Doubt doubt) { return doubts[number(doubt)] > 0; });
}

SegmentedBatch FirstStage::run(std::span<const Piece> wholes, const SearchOptions& options,
                               PieceStore& store) const {
  std::vector<BoundaryTagger::Text> texts;
  for (const Piece& whole : wholes) {
    texts.emplace_back(whole.utterance, whole.supported);
  }
  const TaggedTokens tagged = tagger_.score(texts);

  SegmentedBatch batch;
  std::vector<DraftInput> inputs;
  std::vector<std::size_t> drafted;
  for (int first = 0; const Piece& whole : wholes) {
    const Cuts& cuts = batch.cuts.emplace_back(find_cuts(whole, tagged, first, store));
    // Only the search gives other readings, and only it has learnt from wrong cuts.
    const bool may_exit = exit_threshold_ && options.n_best == 1 && has_one_chain(cuts.lattice);
    for (const auto& [span, score] : cuts.lattice.segments) {
      const Piece segment = store.part(cuts.undressed, span);
      if (may_exit) {
        drafted.push_back(batch.segments.size());
        inputs.push_back(
            {{first + cuts.shift + span.first, segment.utterance->size()}, segment.masks()});
      }
      batch.segments.push_back(segment);
    }
    first += whole.utterance->size();
  }

  batch.results.resize(batch.segments.size());
  if (drafter_ && exit_threshold_ && !inputs.empty()) {
    for (auto place = drafted.begin();
         std::optional<Draft>& draft :
         drafter_->draft(tagged.states, inputs, *exit_threshold_, options.max_steps)) {
      if (draft && explains(*draft, batch.segments[*place])) {
        batch.results[*place] = std::move(draft->result);
      }
      ++place;
    }
  }
  return batch;
}

}  // namespace espalier

#include "engine/first_stage.h"

#include <algorithm>

#include "decoder/gpu.h"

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
    : layout_(info),
      on_cpu_(make_cpu_first_stage(info, layout_, weights, precision)),
      accountant_(std::move(accountant)) {
  if (early_exit && info.has_drafts() && info.early_exit) {
    exit_threshold_ = info.early_exit->threshold;
  }
}

bool FirstStage::explains(const DraftedFrame& draft, const Piece& segment) const {
  const Doubts doubts =
      accountant_
          ->account(draft.clauses, segment.scope->choice, *segment.utterance, *segment.allowed)
          .doubts;
  using enum Doubt;
  return std::ranges::none_of(std::array{unexplained_word, similar_word, repair},
                              [&](Doubt doubt) { return doubts[number(doubt)] > 0; });
}

SegmentedBatch FirstStage::run(std::span<const Piece> wholes, const SearchOptions& options,
                               PieceStore& store, const FirstStageNetwork* on_gpu) const try {
  const bool repays = on_gpu != nullptr && wholes.size() >= fewest_for_a_gpu;
  return run_on(repays ? *on_gpu : *on_cpu_, wholes, options, store);
} catch (const cuda::OutOfDeviceMemory&) {
  return run_on(*on_cpu_, wholes, options, store);
}

SegmentedBatch FirstStage::run_on(const FirstStageNetwork& network, std::span<const Piece> wholes,
                                  const SearchOptions& options, PieceStore& store) const {
  TaggerInput input;
  for (const Piece& whole : wholes) {
    layout_.append(*whole.utterance, *whole.supported, input);
  }
  const TaggedTokens tagged = network.tag(input);

  SegmentedBatch batch;
  DraftInputs inputs;
  std::vector<std::size_t> drafted;
  for (int first = 0; const Piece& whole : wholes) {
    const Cuts& cuts = batch.cuts.emplace_back(find_cuts(whole, tagged, first, store));
    // Only the search gives other readings, and only it has learnt from wrong cuts.
    const bool may_exit = exit_threshold_ && options.n_best == 1 && has_one_chain(cuts.lattice);
    for (const auto& [span, score] : cuts.lattice.segments) {
      const Piece segment = store.part(cuts.undressed, span);
      if (may_exit) {
        drafted.push_back(batch.segments.size());
        inputs.rows.push_back({first + cuts.shift + span.first, segment.utterance->size()});
        inputs.masks.push_back(segment.masks());
      }
      batch.segments.push_back(segment);
    }
    first += whole.utterance->size();
  }

  batch.results.resize(batch.segments.size());
  if (exit_threshold_ && !drafted.empty()) {
    const DraftScores scores = network.draft(tagged, inputs, static_cast<float>(*exit_threshold_));
    for (std::size_t at = 0; at < drafted.size(); ++at) {
      std::optional<DraftedFrame> draft =
          read_draft(scores, at, inputs.masks[at], *exit_threshold_, options.max_steps);
      if (draft && explains(*draft, batch.segments[drafted[at]])) {
        batch.results[drafted[at]] = std::move(draft->result);
      }
    }
  }
  return batch;
}

}  // namespace espalier

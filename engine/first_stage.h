#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "engine/boundaries/segments.h"
#include "engine/first_stage_network.h"
#include "engine/pieces.h"
#include "engine/word_account.h"

namespace espalier {

/// An utterance without its dressing, and the likely ways to cut that into requests.
struct Cuts {
  Piece undressed;
  /// The tokens of dressing before it.
  int shift = 0;
  SegmentLattice lattice;
};

/// A batch, as the search takes it over.
struct SegmentedBatch {
  /// For each utterance.
  std::vector<Cuts> cuts;
  /// For each segment of each lattice in turn.
  std::vector<Piece> segments = {};
  /// For each of those. One that has a walk needs no search.
  std::vector<SearchResult> results = {};

  /// Each of `wholes` is one segment.
  static SegmentedBatch uncut(std::span<const Piece> wholes);
};

/// The small network that runs before the search. It sets dressing aside, finds the requests, and
/// answers those that it is sure of. Threads may share one.
class FirstStage {
 public:
  /// `weights` are as `take_boundary_weights` gives them. It drafts nothing unless `early_exit`.
  /// Throws ModelError if they are not those of `info`.
  FirstStage(const ModelInfo& info, const StoredTensors& weights, Precision precision,
             bool early_exit, std::shared_ptr<const WordAccountant> accountant);

  /// `on_gpu` may be null. The CPU takes a few utterances all the same, and any that a GPU has no
  /// room for.
  SegmentedBatch run(std::span<const Piece> wholes, const SearchOptions& options, PieceStore& store,
                     const FirstStageNetwork* on_gpu) const;

  /// A smaller batch is done sooner on the CPU.
  static constexpr std::size_t fewest_for_a_gpu = 16;

 private:
  SegmentedBatch run_on(const FirstStageNetwork& network, std::span<const Piece> wholes,
                        const SearchOptions& options, PieceStore& store) const;

  /// Whether `draft` accounts for every word of `segment`.
  bool explains(const DraftedFrame& draft, const Piece& segment) const;

  BoundaryLayout layout_;
  std::unique_ptr<const FirstStageNetwork> on_cpu_;
  /// The least probability of a draft that is taken, if any is.
  std::optional<double> exit_threshold_;
  std::shared_ptr<const WordAccountant> accountant_;
};

}  // namespace espalier

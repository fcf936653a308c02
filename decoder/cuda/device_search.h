#pragma once

#include "decoder/cuda/accelerator.h"
#include "decoder/cuda/beams.h"
#include "decoder/torch/network.h"

namespace espalier::cuda {

/// What an encoder has made of a batch, on the device. Shapes are those of torch/network.h.
struct EncodedRows {
  /// [N, d], and each utterance's run of those rows.
  torch::Tensor tokens;
  std::vector<Segment> texts;
  /// [B, I, d], or undefined if the search has `shared` vectors.
  torch::Tensor items = {};
};

/// The beam search of search.h, with the grammar, the beams and the decoder all in one kernel.
class DeviceSearch {
 public:
  /// A trail first has room for this many steps of a full beam. Most beams are far from full.
  static constexpr int first_steps = 12;
  /// The few utterances that need more are searched again, with this many times the room.
  static constexpr int growth = 4;

  /// To be made within a lane. The first two arguments must outlive it. It has `shared` vectors
  /// unless they depend on the utterance. With `bf16`, the factors of its products are rounded.
  DeviceSearch(const Accelerator& accelerator, const NetworkImpl& network,
               std::optional<FixedVectors> shared, bool bf16);

  /// It holds a lane only to launch and to copy, and calls `encode` there. Threads may call at
  /// once.
  std::vector<SearchResult> run(std::span<const Masks> masks,
                                const std::function<EncodedRows()>& encode,
                                const SearchOptions& options) const;

 private:
  /// The view lasts as long as `memory`.
  EncodedView project(const EncodedRows& rows, DeviceMemory& memory) const;

  /// Of the utterances at `places` of `encoded`.
  Trails search(const PackedTables& tables, const EncodedView& encoded,
                std::span<const std::int32_t> places, const SearchOptions& options, int room) const;

  const Accelerator& accelerator_;
  const NetworkImpl& network_;
  std::optional<FixedVectors> shared_;
  ClueBonuses bonuses_;
  DeviceMemory memory_;
  DecoderView weights_;
  LinearView of_tokens_;
  LinearView of_items_;
};

}  // namespace espalier::cuda

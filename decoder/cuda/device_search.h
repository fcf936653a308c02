#pragma once

#include "decoder/cuda/accelerator.h"
#include "decoder/torch/network.h"

namespace espalier::cuda {

/// The beam search of search.h, with the grammar, the beams and the decoder all in one kernel.
class DeviceSearch {
 public:
  /// A trail first has room for this many steps of a full beam. Most beams are far from full.
  static constexpr int first_steps = 12;
  /// The few utterances that need more are searched again, with this many times the room.
  static constexpr int growth = 4;

  /// `accelerator` must outlive it. With `bf16`, the weights of its products are rounded.
  DeviceSearch(const Accelerator& accelerator, const NetworkImpl& network, bool bf16);

  /// To be called within a lane. Different lanes may call at once.
  std::vector<SearchResult> run(std::span<const Masks> masks, const EncodedBatch& encoded,
                                const SearchOptions& options) const;

 private:
  /// Searches the utterances `rows`. One whose trail needs more than `room` has no result.
  std::vector<std::optional<SearchResult>> search(std::span<const Masks> masks,
                                                  const EncodedView& encoded,
                                                  std::span<const std::int32_t> rows,
                                                  const SearchOptions& options, int room) const;

  const Accelerator& accelerator_;
  ClueBonuses bonuses_;
  /// The memory that `weights_` points into.
  std::vector<torch::Tensor> held_;
  DecoderView weights_;
};

}  // namespace espalier::cuda

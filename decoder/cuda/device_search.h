#pragma once

#include <array>
#include <map>
#include <memory>

#include "decoder/cuda/accelerator.h"
#include "decoder/torch/network.h"
#include "espalier/parser.h"

namespace espalier::cuda {

/// The beam search of search.h, with the grammar, the beams and the network all on a device.
class DeviceSearch {
 public:
  /// The host asks whether a batch has finished only once in this many steps.
  static constexpr int steps_between_checks = 4;
  /// A batch starts with room for this many steps, and a graph serves no more.
  static constexpr int first_horizon = 32;

  /// Both references must outlive it. A graph holds its options, so that to bound their memory only
  /// a search with the `usual` ones gets one.
  DeviceSearch(const Accelerator& accelerator, const NetworkImpl& network,
               const SearchOptions& usual);
  ~DeviceSearch();

  /// To be called within the accelerator's `lane`. Different lanes may call at once.
  std::vector<SearchResult> run(std::span<const Masks> masks, const EncodedBatch& encoded,
                                const SearchOptions& options, int lane, Launch launch);

  /// Frees the graphs and their memory. No `run` may be under way.
  void release();

 private:
  class Workspace;
  /// Utterances and tokens, each rounded up to a power of two.
  using Bucket = std::pair<std::int64_t, std::int64_t>;

  const Accelerator& accelerator_;
  const NetworkImpl& network_;
  ClueBonuses bonuses_;
  SearchOptions usual_;
  /// A graph is tied to its stream's scratch memory, so each lane has its own.
  std::array<std::map<Bucket, std::unique_ptr<Workspace>>, Accelerator::lane_count> workspaces_;
};

}  // namespace espalier::cuda

#pragma once

#include "decoder/cuda/beams.h"
#include "decoder/torch/network.h"

namespace espalier::cuda {

/// The network's newest step, for all K hypotheses of B utterances at once.
///
/// An utterance's cache has K entries for each step, which never move. A hypothesis attends to all
/// of them through a mask that shows only its ancestors. The count of steps is on the device too,
/// so every step is the same operations on the same addresses. Copies share that memory.
class CachedNetwork {
 public:
  /// With room for `steps` steps. Both references must outlive it.
  CachedNetwork(const NetworkImpl& network, const EncodedBatch& encoded, int beam, int steps);

  /// Forgets all steps.
  void start();

  /// The arguments are as Beams gives them.
  Scores step(const torch::Tensor& step_inputs, const torch::Tensor& parents);

  void double_steps();

 private:
  /// [B, H, K, entries]: each hypothesis's bias for each entry, or minus infinity.
  torch::Tensor trace_ancestors(const torch::Tensor& parents);

  const NetworkImpl& network_;
  const EncodedBatch& encoded_;
  layers::AttentionMemory cache_;
  /// [B, K, entries]
  torch::Tensor ancestors_;
  /// [K]: the entries that the next step fills.
  torch::Tensor newest_;
};

}  // namespace espalier::cuda

#pragma once

#include <optional>

#include "decoder/cuda/accelerator.h"
#include "decoder/cuda/device_array.h"

// Shapes name B utterances, K places in a beam and A actions.
namespace espalier::cuda {

/// What the network makes of one step, before any mask.
struct Scores {
  torch::Tensor logits;  ///< [B, K, A]
  torch::Tensor gates;   ///< [B, K, gate_count]
};

/// The state of a batch's search, in device memory. It can serve one batch after another, and
/// only `double_steps` moves what a step reads and writes. Copies share that memory.
class Beams {
 public:
  /// With room for `steps` steps.
  Beams(const Accelerator& accelerator, const SearchOptions& options, const ClueBonuses& bonuses,
        int utterances, int actions, int steps);

  /// Sends over the tables of 1 to B utterances, and begins their walks.
  void start(std::span<const Masks> masks);

  /// [B, K, 4]: what each hypothesis tells the network.
  torch::Tensor step_inputs() const;
  /// [B K]: the hypothesis of the step before that each continues.
  torch::Tensor parents() const;

  /// Queues one step. It leaves an utterance that has finished as it is.
  void step(const Scores& scores) const;

  void double_steps() { trail_.double_size(); }

  /// Whether every utterance has finished. It waits for the device.
  bool done() const;

  /// Reads back what `steps` steps found. Throws as `search` does.
  std::vector<SearchResult> results(int steps) const;

 private:
  const Accelerator& accelerator_;
  SearchOptions options_;
  int utterances_;
  int actions_;

  // Of the batch in hand.
  int count_ = 0;
  ActionSpace space_;
  std::optional<DeviceArray<std::byte>> tables_;

  // StepArguments describes these.
  DeviceArray<ClueBonuses> bonuses_;
  DeviceArray<Masks> masks_;
  DeviceArray<std::int32_t> live_;
  DeviceArray<Hypothesis> beams_;
  DeviceArray<Branch> branches_;
  DeviceArray<Link> trail_;
  DeviceArray<Finished> finished_;
  DeviceArray<float> empty_probability_;
  DeviceArray<StepInput> step_inputs_;
  DeviceArray<std::int32_t> parents_;
};

}  // namespace espalier::cuda

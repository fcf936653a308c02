#pragma once

#include <cstdint>

#include "decoder/beam.h"

namespace espalier::cuda {

inline constexpr int warp_size = 32;
/// The threads that serve one utterance.
inline constexpr int block_size = 4 * warp_size;

/// An action within a hypothesis's support, as one step weighs it.
struct Branch {
  enum class Fate : std::int32_t {
    unwanted,  ///< The request rules it out.
    blocked,   ///< A limit rules it out.
    open,
  };

  Action action;
  Fate fate;
  /// What its clue adds to its logit.
  float bonus;
  float log_prob;
};

/// All that the step kernel reads and writes, for B utterances, K places in a beam and A actions.
/// Every address is on the device. Nothing here changes from step to step, so a graph can hold it.
struct StepArguments {
  SearchOptions options;
  int utterances = 0;
  int actions = 0;

  const ClueBonuses* bonuses = nullptr;
  const Masks* masks = nullptr;   ///< [B]
  const float* logits = nullptr;  ///< [B, K, A]
  const float* gates = nullptr;   ///< [B, K, gate_count]

  std::int32_t* live = nullptr;        ///< [B]: how many of its beam's places are in use.
  Hypothesis* beams = nullptr;         ///< [B, K], best first.
  Branch* branches = nullptr;          ///< [B, K, A], of no meaning between steps.
  Link* trail = nullptr;               ///< [steps, B, K]
  Finished* finished = nullptr;        ///< [B, n_best]
  float* empty_probability = nullptr;  ///< [B]

  // For the next step's network. A place that is not in use keeps what it had.
  StepInput* step_inputs = nullptr;  ///< [B, K]
  std::int32_t* parents = nullptr;   ///< [B, K]: which of the B K hypotheses each continues.
};

}  // namespace espalier::cuda

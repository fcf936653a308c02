#pragma once

#include <cstdint>

#include "decoder/beam.h"

namespace espalier::cuda {

/// An action within a hypothesis's support, as one step weighs it.
struct Branch {
  enum class Fate : std::int32_t {
    unwanted,  ///< The request rules it out.
    blocked,   ///< A limit rules it out.
    open,
  };

  Action action;
  Fate fate;
  /// At first only what its clue adds.
  float logit;
  float log_prob;
};

/// How an utterance's search ended.
struct Ending {
  /// Its trail was too short, so what it found means nothing.
  bool out_of_room = false;
  float empty_probability = 0;
};

/// All that the search reads and writes, for B utterances, K places in a beam and A actions.
/// Every address is on the device.
struct SearchArguments {
  SearchOptions options;
  ClueBonuses bonuses;
  int utterances = 0;
  int actions = 0;
  /// The links in each utterance's trail. A hypothesis takes one at each step.
  int room = 0;

  const Masks* masks = nullptr;  ///< [B]
  Hypothesis* beams = nullptr;   ///< [B, K], best first.
  Branch* branches = nullptr;    ///< [B, K, A], of no meaning between steps.
  Link* trails = nullptr;        ///< [B, room]
  Finished* finished = nullptr;  ///< [B, n_best]
  Ending* endings = nullptr;     ///< [B]
};

/// One hypothesis, asking a model for the logits of its branches and gates.
struct Question {
  StepInput step_input;
  /// How many steps it has taken, the place in `trail` that it will take, and its parent's or -1.
  int steps;
  int link;
  int parent;
  const Link* trail;

  /// The model adds to each one's logit.
  Branch* branches;
  int branch_count;
  float* gates;  ///< [gate_count]
};

}  // namespace espalier::cuda

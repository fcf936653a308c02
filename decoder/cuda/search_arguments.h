#pragma once

#include <cstdint>

#include "decoder/beam.h"
#include "layers/cuda/row_layers.h"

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
  /// At first what its clue adds to its logit, then all of that, and then its log-probability.
  float score;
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
  Groups groups;
  /// So many hypotheses of a block are scored at once.
  int tile = 0;
  int actions = 0;
  /// The links in each utterance's trail. A hypothesis takes one at each step.
  int room = 0;

  const Masks* masks = nullptr;     ///< [B]
  Hypothesis* beams = nullptr;      ///< [B, 2, K], for even steps and for odd ones, best first.
  Candidate* candidates = nullptr;  ///< [B, K]
  Branch* branches = nullptr;       ///< [blocks tile, A]
  Link* trails = nullptr;           ///< [B, room]
  Finished* finished = nullptr;     ///< [B, n_best]
  Ending* endings = nullptr;        ///< [B]
};

/// One hypothesis, asking a model for the logits of its branches and gates.
struct Question {
  /// Among the B.
  int utterance;
  StepInput step_input;
  /// Its place in its utterance's `trail`.
  int link;
  Link* trail;

  /// The model adds to each one's score.
  Branch* branches;
  /// Where the branches behind each gate begin, and then where they all end.
  std::int32_t bounds[gate_count + 1];
  float gates[gate_count];

  ESPALIER_DEVICE int branch_count() const { return bounds[gate_count]; }
};

/// Some hypotheses of one block, which have all taken so many `steps`.
struct Questions {
  Question* each;
  int count;
  int steps;
  /// Of the block's `tile` rows, among those of all blocks.
  int first_row;
};

}  // namespace espalier::cuda

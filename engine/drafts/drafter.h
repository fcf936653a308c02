#pragma once

#include <span>

#include "engine/drafts/draft.h"
#include "espalier/native/layers.h"

namespace espalier {

/// Drafts each intent of a request in one pass. DraftNetwork trains it. Threads may share one.
class Drafter {
 public:
  /// The start of its weights' names, among the boundary tagger's.
  static constexpr std::string_view prefix = "drafts";

  /// `width` is that of the states.
  Drafter(const Inventory& inventory, const native::Weights& weights, int width);

  /// The likeliest choices for each of `inputs`. It gives up on one whose intents have less than
  /// the probability `least`.
  DraftScores score(native::ConstMatrix states, const DraftInputs& inputs, float least) const;

 private:
  /// The logits of a few rows of a linear layer.
  struct Scores {
    Scores(const native::Weights& weights, int width, int rows);
    void of(std::span<const float> hidden, std::span<const int> rows, float* logits) const;

    native::Tensor weight;
    native::Tensor bias;
  };

  /// Appends the tags and the implied values of `intent` to `scores`. `context` stands for that
  /// intent in that request.
  void score_clause(DraftedIntents::Intent& intent, std::span<const float> context,
                    native::ConstMatrix tokens, const Automaton& support,
                    DraftScores& scores) const;

  DraftLayout layout_;
  native::Linear request_;
  native::Linear token_;
  native::Tensor places_;
  native::Tensor previous_;
  native::Tensor intents_;
  native::Linear next_;
  Scores tags_;
  Scores implied_;
  ClueBonuses clue_bonuses_;
};

}  // namespace espalier

#pragma once

#include <optional>
#include <span>
#include <vector>

#include "decoder/search.h"
#include "engine/drafts/draft_layout.h"
#include "espalier/native/layers.h"

namespace espalier {

/// One request to draft a frame for.
struct DraftInput {
  /// Its tokens, among the boundary tagger's states.
  native::Segment rows;
  Masks masks;
};

/// A frame that was read off the boundary tagger's states, with no search.
struct Draft {
  std::vector<Clause> clauses;
  /// Its one walk is legal.
  SearchResult result;
};

/// Drafts each intent of a request in one pass. DraftNetwork trains it. Threads may share one.
class Drafter {
 public:
  /// The start of its weights' names, among the boundary tagger's.
  static constexpr std::string_view prefix = "drafts";

  /// `width` is that of the states.
  Drafter(const Inventory& inventory, const native::Weights& weights, int width);

  /// For each of `inputs`, its likeliest draft, if that has an intent, is legal within `max_steps`,
  /// and has at least the probability `least`.
  std::vector<std::optional<Draft>> draft(native::ConstMatrix states,
                                          std::span<const DraftInput> inputs, double least,
                                          int max_steps) const;

 private:
  /// The logits of a few rows of a linear layer.
  struct Scores {
    Scores(const native::Weights& weights, int width, int rows);
    void of(std::span<const float> hidden, std::span<const int> rows, float* logits) const;

    native::Tensor weight;
    native::Tensor bias;
  };

  /// Adds a clause of `intent` to `draft`, and its probabilities. `context` stands for that intent
  /// in that request. Returns false if its tags spell no spans.
  bool add_clause(IntentId intent, double probability, std::span<const float> context,
                  native::ConstMatrix tokens, const Automaton& support, Draft& draft) const;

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

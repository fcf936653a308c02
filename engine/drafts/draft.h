#pragma once

#include <optional>
#include <span>
#include <vector>

#include "decoder/draft_choices.h"
#include "decoder/search.h"
#include "espalier/native/tensor.h"
#include "grammar/walk.h"

// Between the drafter's choices and frames.
namespace espalier {

/// The requests to draft frames for.
struct DraftInputs {
  /// The tokens of each, in order, among the boundary tagger's states.
  std::vector<native::Segment> rows;
  std::vector<Masks> masks;
};

/// All that the drafter has chosen for them.
struct DraftScores {
  std::vector<DraftedIntents> requests;
  std::vector<DraftChoice> tags = {};
  std::vector<float> implied = {};
};

/// A frame that was read off the boundary tagger's states, with no search.
struct DraftedFrame {
  std::vector<Clause> clauses;
  /// Its one walk is legal.
  SearchResult result;
};

/// A tag for each token. Nothing if spans overlap, or a tag is barred.
std::optional<std::vector<int>> tags_of(const DraftChoices& choices, const Clause& clause);

/// The spans that `tags` mark, in order. Nothing if an I follows no B of its own field.
std::optional<std::vector<Filling>> spans_of(const DraftChoices& choices,
                                             std::span<const DraftChoice> tags);

/// A draft does not say which intents are children. One is taken for the child of an earlier
/// intent's slot that can hold it and has all its spans. Returns whether that gives just one tree,
/// and if so puts `clauses` in it. Their fillings must be sorted.
bool nest(std::span<Clause> clauses, const Automaton& automaton);

/// That of `request`, if it has an intent, is legal within `max_steps`, and has at least the
/// probability `least`.
std::optional<DraftedFrame> read_draft(const DraftScores& scores, std::size_t request,
                                       const Masks& masks, double least, int max_steps);

}  // namespace espalier

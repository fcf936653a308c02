#pragma once

#include "decoder/labels/label_set.h"
#include "decoder/search.h"
#include "espalier/native/plugin.h"

namespace espalier {

/// A tagger's view of one utterance.
struct LabelScores {
  /// [tokens, tags] log-probabilities.
  std::span<const float> tags;
  /// A logit for each utterance label.
  std::span<const float> utterance;
};

/// A beam search for the likeliest labellings that spell valid frames. It decides each utterance
/// label in turn, and then goes left to right, a token or a whole span at a time, so an I tag can
/// only follow its B. A walk's probability is its labelling's.
SearchResult search_labels(const LabelSet& labels, const LabelScores& scores,
                           const Automaton& choice, const SearchOptions& options);

/// The same for each utterance of a batch. The tags' logits become log-probabilities in place.
std::vector<SearchResult> search_logits(const LabelSet& labels, const native::Labelling& logits,
                                        std::span<const Masks> masks, const SearchOptions& options);

/// The likeliest labelling, whatever it spells. The walk is marked as malformed if the labels spell
/// no tree: an I tag does not follow its B, or there is a slot and no intent. Such slots are held
/// by a placeholder intent.
Walk first_choices(const LabelSet& labels, const LabelScores& scores, const Automaton& automaton);

}  // namespace espalier

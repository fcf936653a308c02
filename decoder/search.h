#pragma once

#include <optional>
#include <span>
#include <vector>

#include "decoder/scorer.h"

namespace espalier {

struct SearchOptions {
  int beam = 5;
  /// At most `beam`.
  int n_best = 1;
  int max_steps = 1024;
  /// Never positive. It is added to the empty frame's rank, and not to its probability.
  float stop_penalty = 0;
  /// An unfinished candidate is dropped if it ranks further than this below the `n_best`th of its
  /// step.
  float margin = -impossible;
  /// If not, a result is one walk of the model's first choices. It may spell an invalid frame, and
  /// its probabilities mean nothing.
  bool constrained = true;

  bool operator==(const SearchOptions&) const = default;
};

/// One utterance's two masks. Probability is spread over `support`; only `choice`, which is within
/// it, can be taken. What a narrow request rules out is therefore lost, not handed to the rest.
struct Masks {
  Automaton support;
  Automaton choice;
};

struct Walk {
  /// The last is STOP.
  std::vector<Action> actions;
  double probability = 0;
  /// For each intent, in the order that they open: that it comes next, has just these slots and
  /// children, and then ends.
  std::vector<double> intent_probabilities;
  /// For each slot of those in turn: that its intent comes next, and that it does, with this value.
  std::vector<double> slot_probabilities = {};
  /// A limit stopped it where the model would rather have gone on.
  bool truncated = false;

  // Only without the grammar.
  /// The model's choices spell no tree at all.
  bool malformed = false;
  /// The intent, counted from 0, that is there only to hold slots that had none.
  std::optional<int> placeholder = std::nullopt;
};

/// How much of a walk the first stage has drafted. The rest was searched.
enum class Drafted { none, some, all };

struct SearchResult {
  /// One to `n_best` walks, best first, whose frames differ in names or values.
  std::vector<Walk> walks;
  double empty_probability = 0;
  /// The device had no room even for this utterance alone, so there is no walk.
  bool out_of_memory = false;
  Drafted drafted = Drafted::none;
};

/// A beam search for each utterance, all in lockstep. A beam of 1 is greedy. Ties go to the lower
/// action. Throws ModelError if `scorer` leaves an utterance with no walk of finite score.
std::vector<SearchResult> search(std::span<const Masks> utterances, Scorer& scorer,
                                 const SearchOptions& options);

/// Takes the scorer's likeliest action at each step, with no regard for the ontology or for the
/// order of slots. Only a walk's shape is kept, since without it nothing could be read as a frame.
/// A walk that reaches a limit is cut there, and marked as malformed.
std::vector<Walk> first_choices(std::span<const Masks> utterances, Scorer& scorer, int max_steps);

}  // namespace espalier

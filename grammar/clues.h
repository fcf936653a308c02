#pragma once

#include <cstdint>

#include "grammar/tables.h"

namespace espalier {

/// What the open slot's rule says for a START or an END: which kind of match has that edge there,
/// and whether it is a longest one. A model learns a bonus for each.
/// After `none` come four for each MatchKind, which `clue_of` numbers.
enum class Clue : std::uint8_t { none = 0 };

inline constexpr int clue_count = 1 + (match_kind_count * 4);

ESPALIER_HOST_DEVICE constexpr Clue clue_of(MatchKind kind, bool longest, ActionKind edge) {
  return static_cast<Clue>(1 + (4 * number(kind)) + (longest ? 2 : 0) +
                           (edge == ActionKind::end ? 1 : 0));
}

/// What each clue adds to an action's logit. It is all zeros for a model without `rule_evidence`.
struct ClueBonuses {
  float by_clue[clue_count] = {};

  ESPALIER_HOST_DEVICE float operator[](Clue clue) const { return by_clue[number(clue)]; }
};

}  // namespace espalier

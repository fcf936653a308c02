#pragma once

#include "espalier/frame.h"

// The flat forms of a tree, which papers score.
namespace espalier {

/// What becomes of the intents that slots hold.
enum class Nested {
  keep,
  /// Each follows its parent as a request of its own, in the order that they open.
  siblings,
  /// They go. So does any sibling that only describes a value, as TOPv2's `get contact` does "my
  /// sister": one that follows a value, and whose own values are each part of an earlier one.
  drop,
};

Frame with_nested(Nested nested, Frame frame);

}  // namespace espalier

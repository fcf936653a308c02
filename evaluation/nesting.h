#pragma once

#include "espalier/frame.h"

// The flat forms of a tree, which papers score.
namespace espalier {

/// What becomes of the intents that slots hold.
enum class Nested {
  keep,
  /// Each follows its parent as a request of its own, in the order that they open.
  siblings,
  drop,
};

Frame with_nested(Nested nested, Frame frame);

/// The same, but `drop` also leaves out any sibling that only describes a value, as a flat model's
/// `get contact` does "my sister": one that follows a value, and whose own values are each part of
/// an earlier one.
Frame as_scored(Nested nested, Frame frame);

}  // namespace espalier

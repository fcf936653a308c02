#pragma once

#include <string>

namespace espalier {

/// The words that a model takes to have been heard right. They are folded, with a space between
/// them.
struct CommonWords {
  /// Those that its rows often have outside their values.
  std::string ordinary;
  /// Those that it met so often beside the ontology's own lists that it knows what they mean.
  std::string frequent;
  /// All the other words that it knows. One of these may be similar, but is likelier to be itself.
  std::string real = {};

  bool operator==(const CommonWords&) const = default;
};

}  // namespace espalier

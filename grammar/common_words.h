#pragma once

#include <string>

namespace espalier {

/// The words that a model takes to have been heard right, so that they are not similar to any
/// entry. They are folded, with a space between them.
struct CommonWords {
  /// Those that its rows often have outside their values.
  std::string ordinary;
  /// Those that it met so often beside the ontology's own lists that it knows what they mean.
  std::string frequent;

  bool operator==(const CommonWords&) const = default;
};

}  // namespace espalier

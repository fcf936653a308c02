#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace espalier {

/// As much of an (intent, slot, value) as one label decides. The numbers are places in
/// `OntologyGraph::items`, and an intent or a slot settles its domain.
///
/// A span label names a slot, and may name its intent. An utterance label names an intent, or a
/// slot with a value that it implies, or all three. The label of an intent alone holds when the
/// frame has that intent and no other label that holds names it.
struct Label {
  std::optional<int> intent = std::nullopt;
  std::optional<int> slot = std::nullopt;
  std::optional<std::string> value = std::nullopt;

  auto operator<=>(const Label&) const = default;
};

/// How often the training rows hold one of three things: an intent with no slot, an intent and a
/// slot whose value was said, or an intent, a slot and a value that was implied.
struct LabelCount {
  Label label;
  std::int64_t count = 0;
};

}  // namespace espalier

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/suggestions.h"

namespace espalier {

/// One way in which a frame is invalid.
struct Violation {
  /// A stable name for the cause, such as `unknown_slot`.
  std::string code;
  std::string message;
  /// Where in the record, such as `semantics[0].intents[1].slots[2]`. Empty for the whole of it.
  std::string path = {};
  /// The name or value that was probably meant.
  std::optional<std::string> meant = std::nullopt;
};

/// A violation that ends by asking whether the closest of `candidates` was meant, if one is close.
inline Violation perhaps_a_slip(const char* code, const std::string& message,
                                const std::string& name, std::vector<std::string> candidates) {
  const std::optional<std::string> meant = Spellings(std::move(candidates)).closest(name);
  return {code, message + (meant ? suggestion(name, {*meant}) : ""), {}, meant};
}

}  // namespace espalier

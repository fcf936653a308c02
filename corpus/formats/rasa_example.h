#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "espalier/frame.h"

namespace espalier {

/// One of Rasa's examples, less its markup.
struct RasaExample {
  std::string text;
  /// In spoken order. One with a role is named ENTITY.ROLE, and one given a value has `raw`.
  std::vector<Slot> slots;
  /// The entity of each slot.
  std::vector<std::string> entities;
  std::vector<std::string> warnings;

  /// Reads `[words](entity)`, `[words](entity:value)`, `[words]{…}` and `[words][{…}, {…}]`.
  /// Throws InputError.
  static RasaExample read(std::string_view marked);
};

}  // namespace espalier

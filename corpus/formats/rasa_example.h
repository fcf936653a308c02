#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "espalier/frame.h"
#include "io/json.h"

namespace espalier {

/// One of Rasa's examples, less its markup.
struct RasaExample {
  std::string text;
  /// In spoken order. One with a role is named ENTITY.ROLE, and one given a value has `raw`.
  std::vector<Slot> slots;
  struct Label {
    std::string entity;
    /// Empty if it has none.
    std::string group;
  };
  /// Of each slot.
  std::vector<Label> labels;
  std::vector<std::string> warnings;

  /// Reads `[words](entity)`, `[words](entity:value)`, `[words]{…}` and `[words][{…}, {…}]`.
  /// Throws InputError.
  static RasaExample read(std::string_view marked);

  /// Gives `words` the `entity`, and any `role`, `group` and `value`, that `attributes` has.
  /// Throws InputError.
  void add_slot(const Json& attributes, const std::string& words, Offsets offsets);
};

}  // namespace espalier

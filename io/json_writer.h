#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/json.h"

namespace espalier {

/// Writes what `print_json` would, without building a tree first. It puts in the commas.
class JsonWriter {
 public:
  /// A member's name. Its value comes next.
  JsonWriter& key(std::string_view name);

  void string(std::string_view text);
  void integer(std::int64_t number);
  /// To four significant digits.
  void probability(double number);
  void value(const Json& json);

  /// `write_members` is called once.
  void object(const auto& write_members) {
    begin('{');
    write_members();
    text_ += '}';
  }

  /// An array with an object for each of `elements`, whose members `write` writes.
  template <typename Element>
  void objects(const std::vector<Element>& elements, void (*write)(const Element&, JsonWriter&)) {
    begin('[');
    for (const Element& element : elements) {
      object([&] { write(element, *this); });
    }
    text_ += ']';
  }

  void strings(const std::vector<std::string>& texts);

  std::string take() && { return std::move(text_); }

 private:
  void separate();
  void begin(char bracket);

  std::string text_;
};

}  // namespace espalier

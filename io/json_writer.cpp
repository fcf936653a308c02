#include "io/json_writer.h"

#include <fmt/format.h>
#include <array>
#include <charconv>
#include <cmath>

#include "io/quoting.h"

namespace espalier {

void JsonWriter::separate() {
  constexpr std::size_t usual_bytes = 512;
  if (text_.empty()) {
    text_.reserve(usual_bytes);
  } else if (const char last = text_.back(); last != '{' && last != '[' && last != ':') {
    text_ += ',';
  }
}

void JsonWriter::begin(char bracket) {
  separate();
  text_ += bracket;
}

JsonWriter& JsonWriter::key(std::string_view name) {
  string(name);
  text_ += ':';
  return *this;
}

void JsonWriter::string(std::string_view text) {
  separate();
  append_quoted(text, text_);
}

void JsonWriter::strings(const std::vector<std::string>& texts) {
  begin('[');
  for (const std::string& text : texts) {
    string(text);
  }
  text_ += ']';
}

void JsonWriter::integer(std::int64_t number) {
  separate();
  const fmt::format_int digits(number);
  text_.append(digits.data(), digits.size());
}

void JsonWriter::probability(double number) {
  separate();
  std::array<char, 16> room{};
  // Four digits. The shortest form of a rounded number is much quicker to find.
  const std::to_chars_result end =
      number >= 0.1 && number <= 1
          ? std::to_chars(room.begin(), room.end(), std::round(number * 1e4) / 1e4)
          : std::to_chars(room.begin(), room.end(), number, std::chars_format::general, 4);
  const std::string_view digits(room.data(), end.ptr);
  text_ += digits;
  if (digits.size() == 1) {
    text_ += ".0";
  }
}

void JsonWriter::value(const Json& json) {
  separate();
  text_ += print_json(json);
}

}  // namespace espalier

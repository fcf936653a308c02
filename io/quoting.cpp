#include "io/quoting.h"

#include <fmt/format.h>
#include <unicode/umachine.h>
#include <algorithm>
#include <nlohmann/json.hpp>

#include "io/unicode.h"

namespace espalier {
namespace {

/// Controls, the separators of lines and paragraphs, and bidirectional overrides and isolates.
bool steers_text(UChar32 code_point) {
  return code_point < 0x20 || (code_point >= 0x7f && code_point < 0xa0) ||
         (code_point >= 0x2028 && code_point <= 0x202e) ||
         (code_point >= 0x2066 && code_point <= 0x2069);
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result(text.begin(),
                     std::ranges::find_if(text, [](char c) { return c < ' ' || c > '~'; }));
  for (std::size_t at = result.size(); at < text.size();) {
    const std::size_t start = at;
    const UChar32 code_point = next_code_point(text, at);
    if (code_point < 0) {
      result += "\uFFFD";
    } else if (steers_text(code_point)) {
      result += fmt::format("\\u{:04x}", code_point);
    } else {
      result += text.substr(start, at - start);
    }
  }
  return result;
}

std::string quote(std::string_view text) {
  return printable(
      nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

std::string unquote(std::string_view literal) {
  const auto text = nlohmann::json::parse(literal, nullptr, /*allow_exceptions=*/false);
  if (!text.is_string()) {
    throw Error(R"(this string holds a control character or an unknown escape; write \\ for \)");
  }
  return text.get<std::string>();
}

}  // namespace espalier

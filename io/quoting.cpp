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

bool needs_no_escape(std::string_view text) {
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  for (std::size_t at = 0; at < text.size();) {
    if (is_plain(text[at])) {
      ++at;
    } else if (const UChar32 other = next_code_point(text, at);
               other < 0x80 || steers_text(other)) {
      return false;
    }
  }
  return true;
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

void append_quoted(std::string_view text, std::string& out) {
  if (needs_no_escape(text)) {
    out.append(1, '"').append(text).append(1, '"');
  } else {
    out += printable(
        nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  }
}

std::string quote(std::string_view text) {
  std::string quoted;
  append_quoted(text, quoted);
  return quoted;
}

std::string unquote(std::string_view literal) {
  const auto text = nlohmann::json::parse(literal, nullptr, /*allow_exceptions=*/false);
  if (!text.is_string()) {
    throw Error(R"(this string holds a control character or an unknown escape; write \\ for \)");
  }
  return text.get<std::string>();
}

}  // namespace espalier

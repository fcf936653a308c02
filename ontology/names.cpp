#include "ontology/names.h"

#include <unicode/uchar.h>
#include <unicode/utf8.h>
#include <algorithm>
#include <format>
#include <nlohmann/json.hpp>
#include <numeric>
#include <ranges>

namespace espalier {
namespace {

std::u32string folded_code_points(std::string_view text) {
  std::u32string folded;
  for (std::size_t at = 0; at < text.size();) {
    folded += static_cast<char32_t>(u_tolower(next_code_point(text, at)));
  }
  return folded;
}

/// Edit distance, where swapping two neighbours is one edit.
std::size_t edit_distance(const std::u32string& a, const std::u32string& b) {
  std::vector<std::size_t> before(b.size() + 1);
  std::vector<std::size_t> above(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    std::swap(before, above);
    std::swap(above, row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replace = above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
      row[j] = std::min({replace, above[j] + 1, row[j - 1] + 1});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], before[j - 2] + 1);
      }
    }
  }
  return row.back();
}

/// Controls, the separators of lines and paragraphs, and bidirectional overrides and isolates.
bool steers_text(UChar32 code_point) {
  return code_point < 0x20 || (code_point >= 0x7f && code_point < 0xa0) ||
         (code_point >= 0x2028 && code_point <= 0x202e) ||
         (code_point >= 0x2066 && code_point <= 0x2069);
}

}  // namespace

std::int32_t next_code_point(std::string_view text, std::size_t& at) {
  UChar32 code_point = 0;
  // NOLINTNEXTLINE(bugprone-inc-dec-in-conditions): inside ICU's macro
  U8_NEXT(text, at, text.size(), code_point);
  return code_point;
}

std::size_t find_invalid_utf8(std::string_view text) {
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t start = at;
    if (next_code_point(text, at) < 0) {
      return start;
    }
  }
  return std::string_view::npos;
}

std::string printable(std::string_view text) {
  std::string result(text.begin(),
                     std::ranges::find_if(text, [](char c) { return c < ' ' || c > '~'; }));
  for (std::size_t at = result.size(); at < text.size();) {
    const std::size_t start = at;
    const UChar32 code_point = next_code_point(text, at);
    if (code_point < 0) {
      result += "\uFFFD";
    } else if (steers_text(code_point)) {
      result += std::format("\\u{:04x}", code_point);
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

std::optional<std::string> closest(std::string_view name,
                                   const std::vector<std::string>& candidates) {
  // Anything longer is no slip of the pen, and would take long to compare.
  constexpr std::size_t longest_name = 256;
  std::optional<std::string> best;
  if (name.size() > longest_name) {
    return best;
  }
  const std::u32string wanted = folded_code_points(name);
  std::size_t least = (wanted.size() / 3) + 1;
  for (const std::string& candidate : candidates) {
    const std::u32string folded = folded_code_points(candidate);
    if (folded.size() >= wanted.size() + least || wanted.size() >= folded.size() + least) {
      continue;
    }
    if (const std::size_t distance = edit_distance(wanted, folded); distance < least) {
      least = distance;
      best = candidate;
    }
  }
  return best;
}

std::string suggestion(std::string_view name, const std::vector<std::string>& candidates) {
  const std::optional<std::string> meant = closest(name, candidates);
  return meant ? std::format("; did you mean {}?", quote(*meant)) : "";
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (const auto part : std::views::split(text, separator)) {
    parts.emplace_back(part.begin(), part.end());
  }
  return parts;
}

std::string join(const std::vector<std::string>& words, std::string_view separator) {
  std::string joined;
  std::string_view gap;
  for (const std::string& word : words) {
    joined.append(gap).append(word);
    gap = separator;
  }
  return joined;
}

}  // namespace espalier

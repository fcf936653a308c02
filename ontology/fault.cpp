#include "ontology/fault.h"

#include <fmt/format.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>
#include <algorithm>

#include "io/quoting.h"

namespace espalier {
namespace {

/// The columns that `text` takes on a terminal.
std::size_t display_width(const icu::UnicodeString& text) {
  std::size_t width = 0;
  for (int32_t at = 0; at < text.length(); at = text.moveIndex32(at, 1)) {
    const int kind = u_getIntPropertyValue(text.char32At(at), UCHAR_EAST_ASIAN_WIDTH);
    width += kind == U_EA_WIDE || kind == U_EA_FULLWIDTH ? 2 : 1;
  }
  return width;
}

}  // namespace

std::string describe(const syntax::Fault& fault, std::string_view text, std::string_view source) {
  const std::string_view before = text.substr(0, fault.at);
  const std::size_t line_start = before.rfind('\n') + 1;
  std::string line(text.substr(line_start, text.find_first_of("\r\n", fault.at) - line_start));
  std::ranges::replace(line, '\t', ' ');
  const auto lead = icu::UnicodeString::fromUTF8(printable(line.substr(0, fault.at - line_start)));
  const std::string cause =
      fmt::format("{}:{}:{}: {}", source, std::ranges::count(before, '\n') + 1,
                  lead.countChar32() + 1, fault.message);
  constexpr std::size_t longest_shown = 1000;
  return line.size() > longest_shown ? cause
                                     : fmt::format("{}\n  {}\n  {}^", cause, printable(line),
                                                   std::string(display_width(lead), ' '));
}

}  // namespace espalier

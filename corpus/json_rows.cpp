#include "corpus/json_rows.h"

#include <re2/re2.h>

#include "corpus/json.h"
#include "ontology/names.h"
#include "text/unicode.h"

namespace espalier {

bool opens_document(LineReader& lines) {
  static const RE2 plainly(R"(^\s*(\{\s*$|\[\s*($|[{"\]])))");
  static const RE2 unfinished(R"(^\s*\{.*[,\[{]\s*$)");
  static const RE2 then_indented(R"(^[^\r\n]*[\r\n]+[ \t])");
  const std::string_view line = lines.peek(/*one_line=*/true);
  return RE2::PartialMatch(line, plainly) ||
         (RE2::PartialMatch(line, unfinished) && RE2::PartialMatch(lines.peek(), then_indented));
}

bool mentions_key(std::string_view text, const std::string& key) {
  return RE2::PartialMatch(text, RE2(RE2::QuoteMeta(quote(key)) + R"(\s*:)"));
}

std::optional<Line> JsonRows::next() {
  if (!settled_ && !trim(lines_.peek(/*one_line=*/true)).empty()) {
    settled_ = true;
    if (opens_document(lines_)) {
      for (JsonPart& part : parts_of(lines_.rest(), lines_.name(), /*open_objects=*/false)) {
        read_ahead_.push_back(std::move(part.line));
      }
    }
  }
  if (read_ahead_.empty()) {
    return lines_.next();
  }
  Line row = std::move(read_ahead_.front());
  read_ahead_.pop_front();
  return row;
}

}  // namespace espalier

#include "io/json_rows.h"

#include <re2/re2.h>

#include "io/json.h"
#include "io/quoting.h"
#include "io/unicode.h"

namespace espalier {

bool opens_document(LineReader& lines) {
  static const RE2 array(R"(^\s*\[\s*($|[{"\]]))");
  static const RE2 one_of_many_arrays(R"(^[^\r\n]*\][ \t]*[\r\n]\s*[\[{])");
  static const RE2 unfinished_object(R"(^\s*\{(.*[,\[{])?\s*$)");
  static const RE2 object_goes_on(R"(^[^\r\n]*[\r\n]+[ \t"])");
  const std::string_view line = lines.peek(/*one_line=*/true);
  if (RE2::PartialMatch(line, array)) {
    return !RE2::PartialMatch(lines.peek(), one_of_many_arrays);
  }
  return RE2::PartialMatch(line, unfinished_object) &&
         RE2::PartialMatch(lines.peek(), object_goes_on);
}

bool is_code_fence(std::string_view line) {
  static const RE2 fence(R"(\s*```\w*\s*)");
  return RE2::FullMatch(line, fence);
}

bool mentions_key(std::string_view text, const std::string& key) {
  return RE2::PartialMatch(text, RE2(RE2::QuoteMeta(quote(key)) + R"(\s*:)"));
}

std::optional<Line> JsonRows::next() {
  if (const std::string_view line = settled_ ? "" : trim(lines_.peek(/*one_line=*/true));
      !line.empty() && !is_code_fence(line)) {
    settled_ = true;
    if (opens_document(lines_)) {
      Line document = lines_.rest();
      RE2::GlobalReplace(&document.text, R"((?m)^```\w*$)", "");
      for (JsonPart& part : parts_of(document, lines_.name(), /*open_objects=*/false)) {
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

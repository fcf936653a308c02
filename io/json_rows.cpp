#include "io/json_rows.h"

#include <re2/re2.h>

#include "io/json.h"
#include "io/limits.h"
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

void JsonRows::take_apart(const Line& document) {
  for (JsonPart& part : parts_of(document, lines_.name(), /*open_objects=*/false)) {
    read_ahead_.push_back(std::move(part.line));
  }
}

/// A line, or if that only opens a value, all the lines up to the unindented one that closes it.
std::optional<Line> JsonRows::next_value() {
  static const RE2 opens(R"(\[?\s*[\[{]\s*)");
  static const RE2 closes(R"(\}?[\]}]\s*)");
  std::optional<Line> value = lines_.next();
  if (!value || !RE2::FullMatch(value->text, opens)) {
    return value;
  }
  while (const std::optional<Line> line = lines_.next()) {
    value->text += '\n' + line->text;
    value->past_limit = std::max(value->past_limit, line->past_limit);
    const char closer = value->text[0] == '[' ? ']' : '}';
    if (value->text.size() > Limits::document_bytes ||
        (RE2::FullMatch(line->text, closes) && trim(line->text).ends_with(closer))) {
      break;
    }
  }
  return value;
}

std::optional<Line> JsonRows::next() {
  static const RE2 array_of_arrays(R"(^\s*\[\s*\[)");
  if (arrays_ == Arrays::are_rows && read_ahead_.empty()) {
    std::optional<Line> value = next_value();
    if (!value || !RE2::PartialMatch(value->text, array_of_arrays) || !Json::accept(value->text)) {
      return value;
    }
    take_apart(*value);
  } else if (const std::string_view line =
                 settled_ || !read_ahead_.empty() ? "" : trim(lines_.peek(/*one_line=*/true));
             !line.empty() && !is_code_fence(line)) {
    settled_ = true;
    if (opens_document(lines_)) {
      Line document = lines_.rest();
      RE2::GlobalReplace(&document.text, R"((?m)^```\w*$)", "");
      take_apart(document);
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

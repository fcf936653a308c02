#include "io/json_rows.h"

#include <re2/re2.h>
#include <ranges>

#include "io/json.h"
#include "io/limits.h"
#include "io/quoting.h"
#include "io/unicode.h"

namespace espalier {
namespace {

/// How many more brackets `line` opens than it closes, outside its strings.
int opened_by(std::string line) {
  static const RE2 string(R"("(\\.|[^"\\])*")");
  RE2::GlobalReplace(&line, string, "");
  const auto count = [&](char one, char other) {
    return std::ranges::count(line, one) + std::ranges::count(line, other);
  };
  return static_cast<int>(count('[', '{') - count(']', '}'));
}

}  // namespace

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
  std::vector<JsonPart> parts = parts_of(document, lines_.name(), /*open_objects=*/false);
  for (JsonPart& part : std::views::reverse(parts)) {
    read_ahead_.push_front(std::move(part.line));
  }
}

std::optional<Line> JsonRows::next_line() {
  if (read_ahead_.empty()) {
    return lines_.next();
  }
  Line line = std::move(read_ahead_.front());
  read_ahead_.pop_front();
  return line;
}

/// A line, with as many more as it takes to make a JSON value of it. If none do, it stays alone.
std::optional<Line> JsonRows::next_value() {
  // Between two rows there is no comma or bracket, as there is between two parts of one value.
  static const RE2 ends_a_value(R"([^,:\[{\s]\s*$)");
  std::optional<Line> first = next_line();
  if (!first) {
    return first;
  }
  std::string text = first->text;
  std::vector<Line> more;
  for (int depth = opened_by(text); depth > 0 && text.size() <= Limits::document_bytes;) {
    const bool may_end = RE2::PartialMatch(more.empty() ? text : more.back().text, ends_a_value);
    std::optional<Line> line = next_line();
    if (!line) {
      break;
    }
    const std::string& next = more.emplace_back(*std::move(line)).text;
    if (may_end && (next.starts_with('[') || next.starts_with('{'))) {
      break;
    }
    text.append("\n").append(next);
    if (depth += opened_by(next); depth <= 0 && Json::accept(text)) {
      return Line{std::move(text), first->number};
    }
  }
  read_ahead_.insert(read_ahead_.begin(), more.begin(), more.end());
  return first;
}

std::optional<Line> JsonRows::next() {
  static const RE2 array_of_arrays(R"(^\s*\[\s*\[)");
  if (arrays_ == Arrays::are_rows) {
    std::optional<Line> value = next_value();
    const bool holds_rows = value && !settled_ && RE2::PartialMatch(value->text, array_of_arrays) &&
                            Json::accept(value->text);
    if (!holds_rows) {
      return value;
    }
    settled_ = true;
    take_apart(*value);
  } else if (const std::string_view line = settled_ ? "" : trim(lines_.peek(/*one_line=*/true));
             !line.empty() && !is_code_fence(line)) {
    settled_ = true;
    if (opens_document(lines_)) {
      Line document = lines_.rest();
      RE2::GlobalReplace(&document.text, R"((?m)^```\w*$)", "");
      take_apart(document);
    }
  }
  return next_line();
}

}  // namespace espalier

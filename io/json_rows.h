#pragma once

#include <deque>
#include <optional>

#include "io/lines.h"

namespace espalier {

/// Whether the next line of `lines` begins a JSON array, or an object that is spread over lines.
bool opens_document(LineReader& lines);

/// Whether `line` is Markdown's mark around code, in which language models wrap their answers.
bool is_code_fence(std::string_view line);

/// Whether the JSON that `text` begins has `key` anywhere.
bool mentions_key(std::string_view text, const std::string& key);

/// The rows of JSON Lines, or else of a JSON array or of indented objects, which are read whole.
class JsonRows {
 public:
  /// Where rows may be arrays themselves, only an array of arrays is taken apart.
  enum class Arrays { hold_rows, are_rows };

  explicit JsonRows(LineReader& lines, Arrays arrays = Arrays::hold_rows)
      : lines_(lines), arrays_(arrays) {}

  /// Each row's text, which may be blank, and its first line. Throws Error.
  std::optional<Line> next();

  /// Whether `next` would return without waiting for a writer.
  bool ready() { return !read_ahead_.empty() || lines_.ready(); }

 private:
  void take_apart(const Line& document);
  std::optional<Line> next_line();
  std::optional<Line> next_value();

  LineReader& lines_;
  Arrays arrays_;
  bool settled_ = false;
  std::deque<Line> read_ahead_;
};

}  // namespace espalier

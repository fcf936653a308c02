#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "io/json.h"
#include "io/lines.h"

namespace espalier {

/// Reads CSV or TSV with a header, as spreadsheets write them.
class TableReader {
 public:
  /// The header shows the delimiter. Throws Error unless it has `column` once, in any case.
  /// `advice` says how to choose another.
  TableReader(LineReader& lines, const std::string& column, const std::string& advice);

  /// The next row's text, which may hold line endings, and its first line.
  std::optional<Line> next();

  bool ready() { return !read_ahead_.empty() || lines_.ready(); }

  /// The cells of `row` under their columns' names, or null if all are blank. Throws InputError.
  Json cells_of(const Line& row) const;

  /// A warning if the quotes of `row` may have swallowed other rows, and else nothing.
  std::string doubt_about(const Line& row) const;

  /// The chosen column, as the header spells it.
  const std::string& column() const { return column_; }

  /// The keys that `cells_of` gives.
  const std::vector<std::string>& names() const { return names_; }

 private:
  bool take_as_header(const std::string& line, const std::string& column, bool under_title);
  std::optional<Line> next_line();

  LineReader& lines_;
  std::deque<Line> read_ahead_;
  char delimiter_ = ',';
  std::vector<std::string> names_;
  std::string column_;
};

}  // namespace espalier

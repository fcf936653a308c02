#include "records/table.h"

#include <fmt/format.h>
#include <boost/spirit/home/x3.hpp>
#include <set>

#include "io/limits.h"
#include "io/quoting.h"
#include "io/strings.h"
#include "io/suggestions.h"
#include "io/unicode.h"
#include "text/utterance.h"

namespace espalier {
namespace {

namespace x3 = boost::spirit::x3;
using x3::standard::char_;
using Cells = std::vector<std::string>;

/// A table of one column has none, so its commas are text.
constexpr char no_delimiter = '\0';
constexpr std::array delimiters = {'\t', ',', ';', '|', no_delimiter};
/// Rows of one cell, such as Excel's `sep=`, may stand above the header.
constexpr int most_titles = 10;

/// RFC 4180. If `lenient`, a cell that is not properly quoted keeps its quotes as text.
std::optional<Cells> split_row(const std::string& text, char delimiter, bool lenient) {
  const auto cell_end = x3::lit(delimiter) | x3::eoi;
  const auto spaces = x3::omit[*x3::lit(' ')];
  const auto quoted = x3::rule<struct Quoted, std::string>{} =
      spaces >> '"' >> *(~char_('"') | (x3::lit('"') >> char_('"'))) >> '"' >> spaces >> &cell_end;
  const auto bare = x3::rule<struct Bare, std::string>{} =
      (x3::eps(lenient) | !(spaces >> '"')) >> *(char_ - x3::lit(delimiter) - x3::lit('\n'));
  Cells cells;
  std::string cell;
  const auto note = [&](auto& context) { cell = x3::_attr(context); };
  const auto keep = [&] { cells.push_back(std::exchange(cell, {})); };
  const bool whole = x3::parse(text.begin(), text.end(),
                               (x3::omit[quoted[note] | bare[note]][keep] % delimiter) >> x3::eoi);
  return whole ? std::optional(std::move(cells)) : std::nullopt;
}

Cells cells_in(const std::string& line, char delimiter) {
  return split_row(line, delimiter, true).value_or(Cells());
}

bool is_blank(const std::string& cell) {
  return trim(cell).empty();
}

/// By whichever delimiter gives most.
Cells filled_cells(const std::string& line) {
  Cells most;
  for (const char delimiter : delimiters) {
    Cells cells = cells_in(line, delimiter);
    std::erase_if(cells, is_blank);
    most = cells.size() > most.size() ? cells : most;
  }
  return most;
}

/// Each column gets a name of its own, which no key of a result has.
Cells distinct(Cells names, std::size_t chosen) {
  std::set<std::string> taken = {"input",       "semantics", "confidence",  "truncated",
                                 "unexplained", "rejected",  "alternatives"};
  for (std::size_t index = 0; index < names.size(); ++index) {
    std::string& name = names[index];
    name = std::string(trim(name));
    while (!name.empty() && !taken.insert(name).second && index != chosen) {
      name += fmt::format(" ({})", index + 1);
    }
  }
  return names;
}

}  // namespace

TableReader::TableReader(LineReader& lines, const std::string& column, const std::string& advice)
    : lines_(lines) {
  Cells offered;
  for (int titles = 0; titles <= most_titles && offered.size() < 2;) {
    const std::optional<Line> line = lines.next();
    if (!line) {
      break;
    }
    try {
      line->check();
      if (take_as_header(line->text, column, titles > 0)) {
        return;
      }
    } catch (const InputError& error) {
      throw Error(fmt::format("{}: {}", lines.place(line->number), error.what()));
    }
    Cells cells = filled_cells(line->text);
    titles += line->blank() ? 0 : 1;
    if (cells.size() > offered.size()) {
      offered = std::move(cells);
    }
  }
  if (!offered.empty()) {
    offered.resize(std::min<std::size_t>(offered.size(), Limits::json_keys));
    throw Error(fmt::format("{} has no column {}, but: {}. {}{}", lines.name(), quote(column),
                            printable(join(offered, ", ")), advice, suggestion(column, offered)));
  }
}

bool TableReader::take_as_header(const std::string& line, const std::string& column,
                                 bool under_title) {
  for (const char delimiter : delimiters) {
    const Cells cells = cells_in(line, delimiter);
    const auto is_chosen = [wanted = fold(column)](const std::string& name) {
      return fold(name) == wanted;
    };
    const auto count = std::ranges::count_if(cells, is_chosen);
    // In a table of one column, a title cannot be told from a row.
    if (count == 0 || (cells.size() == 1 && (delimiter != no_delimiter || under_title))) {
      continue;
    }
    if (count > 1) {
      refuse_record(fmt::format("{} columns are called {}", count, quote(column)));
    }
    if (cells.size() > Limits::json_keys) {
      refuse_record(fmt::format("there are more columns than the limit of {}", Limits::json_keys));
    }
    const std::size_t chosen = std::ranges::find_if(cells, is_chosen) - cells.begin();
    delimiter_ = delimiter;
    names_ = distinct(cells, chosen);
    column_ = names_[chosen];
    return true;
  }
  return false;
}

std::optional<Line> TableReader::next_line() {
  if (read_ahead_.empty()) {
    return lines_.next();
  }
  Line line = std::move(read_ahead_.front());
  read_ahead_.pop_front();
  return line;
}

std::optional<Line> TableReader::next() {
  std::optional<Line> first = next_line();
  const auto is_open = [&](const std::string& text) {
    return split_row(text + '"', delimiter_, false).has_value();
  };
  if (!first || first->past_limit != 0 || split_row(first->text, delimiter_, false)) {
    return first;
  }
  std::string text = first->text;
  std::vector<Line> more;
  while (is_open(text) && more.size() + 1 < Limits::row_lines && text.size() < Limits::line_bytes) {
    std::optional<Line> line = next_line();
    if (!line) {
      break;
    }
    text.append("\n").append(more.emplace_back(std::move(*line)).text);
    // TSV is often written with no quoting, so there a line that is a whole row is taken for one.
    const auto is_whole = [&](const Line& each) {
      return cells_in(each.text, delimiter_).size() == names_.size();
    };
    if (more.back().past_limit != 0 ||
        (delimiter_ == '\t' && is_whole(*first) && is_whole(more.back()))) {
      break;
    }
    if (split_row(text, delimiter_, false)) {
      return Line{std::move(text), first->number};
    }
  }
  // A stray quote must not swallow the rows after it.
  read_ahead_.insert(read_ahead_.begin(), more.begin(), more.end());
  return first;
}

std::string TableReader::doubt_about(const Line& row) const {
  // A doubled quote shows that whatever wrote the row knew of quoting.
  if (row.text.find('\n') == std::string::npos || row.text.find(R"("")") != std::string::npos) {
    return {};
  }
  // A line may be a row of its own if it has a cell in the chosen column, after any before it.
  const std::vector<std::string_view> lines = split(row.text, '\n');
  const auto column = std::ranges::find(names_, column_) - names_.begin();
  const auto may_be_row = [&](std::string_view line) {
    return std::ranges::count(line, delimiter_) >= std::max<std::ptrdiff_t>(column, 1);
  };
  return std::ranges::all_of(lines, may_be_row)
             ? fmt::format(
                   "a quoted cell runs on to line {}, so these are one row; if they are "
                   "several, a stray quote has joined them",
                   row.number + lines.size() - 1)
             : "";
}

Json TableReader::cells_of(const Line& row) const {
  row.check();
  // Much TSV is written with no quoting at all.
  const std::optional<Cells> cells = split_row(row.text, delimiter_, delimiter_ == '\t');
  if (!cells) {
    throw InputError(
        "invalid_row",
        fmt::format(
            "a quoted cell has text after its end, or does not end within the limit of {} lines",
            Limits::row_lines));
  }
  if (std::ranges::all_of(*cells, is_blank)) {
    return {};
  }
  Json fields = Json::object();
  for (std::size_t index = 0; const std::string& cell : *cells) {
    if (index < names_.size() && !names_[index].empty()) {
      fields[names_[index]] = cell;
    } else if (index < names_.size() && !cell.empty()) {
      fields[fmt::format("column {}", index + 1)] = cell;
    } else if (!is_blank(cell)) {
      throw InputError(
          "invalid_row",
          fmt::format("the row has {} cells, and the header {}; is one missing its quotes?",
                      cells->size(), names_.size()));
    }
    ++index;
  }
  if (!fields.contains(column_)) {
    throw InputError("invalid_row", "the row ends before the column " + quote(column_));
  }
  return fields;
}

}  // namespace espalier

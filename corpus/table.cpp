#include "corpus/table.h"

#include <boost/spirit/home/x3.hpp>
#include <format>
#include <set>

#include "ontology/limits.h"
#include "ontology/names.h"
#include "text/unicode.h"
#include "text/utterance.h"

namespace espalier {
namespace {

namespace x3 = boost::spirit::x3;
using x3::standard::char_;
using Cells = std::vector<std::string>;

/// A table of one column has none, so its commas are text.
constexpr char no_delimiter = '\0';
constexpr std::array delimiters = {'\t', ',', ';', '|', no_delimiter};
/// Titles and Excel's `sep=` may stand above the header.
constexpr int header_search_lines = 10;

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

/// Each column gets a name of its own.
Cells distinct(Cells names) {
  std::set<std::string> taken;
  for (std::size_t index = 0; index < names.size(); ++index) {
    std::string& name = names[index];
    name = std::string(trim(name));
    while (!name.empty() && !taken.insert(name).second) {
      name += std::format(" ({})", index + 1);
    }
  }
  return names;
}

}  // namespace

TableReader::TableReader(LineReader& lines, const std::string& column) : lines_(lines) {
  Cells offered;
  for (int seen = 0; seen < header_search_lines;) {
    const std::optional<Line> line = lines.next();
    if (!line) {
      break;
    }
    try {
      line->check();
      if (take_as_header(line->text, column)) {
        return;
      }
    } catch (const InputError& error) {
      throw Error(std::format("{}: {}", lines.place(line->number), error.what()));
    }
    if (!line->blank() && seen++ == 0) {
      for (const char delimiter : delimiters) {
        const Cells cells = split_row(line->text, delimiter, true).value_or(Cells());
        offered = cells.size() > offered.size() ? cells : offered;
      }
    }
  }
  if (!offered.empty()) {
    offered.resize(std::min<std::size_t>(offered.size(), Limits::json_keys));
    throw Error(std::format(
        "{} has no column {}, but: {}. Name one with --column, or read whole lines with "
        "--input-format text{}",
        lines.name(), quote(column), printable(join(offered, ", ")), suggestion(column, offered)));
  }
}

bool TableReader::take_as_header(const std::string& line, const std::string& column) {
  for (const char delimiter : delimiters) {
    const Cells cells = split_row(line, delimiter, true).value_or(Cells());
    const auto is_chosen = [wanted = fold(column)](const std::string& name) {
      return fold(name) == wanted;
    };
    const auto count = std::ranges::count_if(cells, is_chosen);
    if (count == 0 || (cells.size() == 1 && delimiter != no_delimiter)) {
      continue;
    }
    if (count > 1) {
      refuse_record(std::format("{} columns are called {}", count, quote(column)));
    }
    if (cells.size() > Limits::json_keys) {
      refuse_record(std::format("there are more columns than the limit of {}", Limits::json_keys));
    }
    delimiter_ = delimiter;
    names_ = distinct(cells);
    column_ = names_[std::ranges::find_if(cells, is_chosen) - cells.begin()];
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
    if (more.back().past_limit != 0) {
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

Json TableReader::cells_of(const Line& row) const {
  row.check();
  // Much TSV is written with no quoting at all.
  const std::optional<Cells> cells = split_row(row.text, delimiter_, delimiter_ == '\t');
  if (!cells) {
    throw InputError(
        "invalid_row",
        std::format(
            "a quoted cell has text after its end, or does not end within the limit of {} lines",
            Limits::row_lines));
  }
  if (std::ranges::all_of(*cells, [](const std::string& cell) { return trim(cell).empty(); })) {
    return {};
  }
  Json fields = Json::object();
  for (std::size_t index = 0; const std::string& cell : *cells) {
    if (index < names_.size() && !names_[index].empty()) {
      fields[names_[index]] = cell;
    } else if (index < names_.size() && !cell.empty()) {
      fields[std::format("column {}", index + 1)] = cell;
    } else if (!trim(cell).empty()) {
      throw InputError(
          "invalid_row",
          std::format("the row has {} cells, and the header {}; is one missing its quotes?",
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

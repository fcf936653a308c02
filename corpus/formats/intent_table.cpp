#include "corpus/formats/readers.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "io/quoting.h"
#include "io/strings.h"
#include "io/suggestions.h"
#include "io/unicode.h"
#include "records/table.h"
#include "text/utterance.h"

namespace espalier {
namespace {

// The usual names, likeliest first.
const std::vector<std::string> text_names = {"text", "utterance", "sentence", "query", "input"};
const std::vector<std::string> intent_names = {"intent", "category", "label"};

/// The first of `names` that is a whole cell of `line`.
std::optional<std::string> first_cell_among(const std::vector<std::string>& names,
                                            std::string_view line) {
  const auto found = std::ranges::find_if(names, [&](const std::string& name) {
    return RE2::PartialMatch(line, R"((?i)(^|[,;\t|]) *"?)" + name + R"("? *([,;\t|\r]|$))");
  });
  return found == names.end() ? std::nullopt : std::optional(*found);
}

/// The key of the intents' column. Throws Error if there is none.
std::string intent_key(const TableReader& table, const Columns& columns,
                       const std::string& source) {
  const std::vector<std::string> wanted =
      columns.intent ? std::vector{*columns.intent} : intent_names;
  for (const std::string& name : wanted) {
    const auto found = std::ranges::find(table.names(), fold(name),
                                         [](const std::string& each) { return fold(each); });
    if (found != table.names().end()) {
      return *found;
    }
  }
  throw Error(fmt::format("{} has no column {}, but: {}. Name one with --intent-column{}", source,
                          quote(wanted.front()), printable(join(table.names(), ", ")),
                          suggestion(wanted.front(), table.names())));
}

}  // namespace

bool is_intent_header(std::string_view line) {
  return first_cell_among(text_names, line) && first_cell_among(intent_names, line);
}

void read_intent_table(LineReader& lines, const ReaderContext& context) {
  // The header may stand under a title, and a later row may have one of these words as a cell.
  std::optional<std::string> text = context.columns.text;
  for (const std::string_view line : split(lines.peek(), '\n')) {
    text = text ? text : first_cell_among(text_names, line);
  }
  TableReader table(lines, text.value_or(text_names.front()), "Name one with --text-column");
  const std::string intent =
      table.names().empty() ? "" : intent_key(table, context.columns, lines.name());
  while (const std::optional<Line> row = table.next()) {
    const std::string place = lines.place(row->number);
    if (const std::string doubt = table.doubt_about(*row); !doubt.empty()) {
      context.corpus.warn(place, doubt);
    }
    Json cells;
    context.corpus.attempt(place, [&] { cells = table.cells_of(*row); });
    if (!cells.is_null()) {
      context.corpus.add(place, [&] {
        Record record{text_member(cells, table.column().c_str())};
        record.frame.append(only_domain, {std::string(trim(cells.value(intent, std::string())))});
        return record;
      });
    }
  }
}

}  // namespace espalier

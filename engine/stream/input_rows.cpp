#include "engine/stream/input_rows.h"

#include <re2/re2.h>
#include <unistd.h>
#include <map>

#include "io/file.h"
#include "io/json_rows.h"
#include "io/limits.h"
#include "io/unicode.h"
#include "records/options_json.h"
#include "records/table.h"
#include "text/utterance.h"

namespace espalier {
namespace {

using enum InputFormat;

constexpr std::size_t chunk_bytes = std::size_t{1} << 20;

std::optional<InputFormat> format_by_name(const std::filesystem::path& path,
                                          const InputLayout& layout) {
  static const std::map<std::string, InputFormat> formats = {{".jsonl", jsonl}, {".ndjson", jsonl},
                                                             {".json", jsonl},  {".csv", table},
                                                             {".tsv", table},   {".txt", text}};
  const auto found = formats.find(squeeze(path.extension().string()));
  // Excel saves TSV as .txt.
  if (layout.format || found == formats.end() || (found->second == text && layout.column)) {
    return layout.format;
  }
  return found->second;
}

/// Whether `line` has tabs, quoted cells, a number and a delimiter at its start, or a usual
/// heading.
bool may_begin_a_table(std::string_view line) {
  static const RE2 signs(
      R"x(\S *\t\s*\S|^"[^"]*"[,;|]|[,;|]"[^"]*"$|^\d+[,;|]\pL|^[A-Za-z_]\w*([,;|]\w+)+$)x"
      R"x(|(?i)^(input|text|utterance|sentence|query|id)[,;|]\S|[,;|] ?(input|utterance|query|intent)$)x"
      R"x(|[,;|](input|text|utterance|sentence|query|intent|label)([,;|]|$)|^(input|utterance)$)x");
  return RE2::PartialMatch(trim(line), signs);
}

}  // namespace

class InputReader::Source {
 public:
  Source(const std::filesystem::path& path, const InputLayout& layout)
      : lines_(path, Limits::line_bytes),
        format_(format_by_name(path, layout)),
        column_(layout.column.value_or("input")),
        otherwise_(layout.column ? table : text),
        row_options_(layout.row_options) {}

  bool ready() { return table_ ? table_->ready() : rows_.ready(); }

  std::optional<InputRow> next(std::size_t& bytes) {
    settle_format();
    const std::optional<Line> line =
        table_ ? table_->next() : (format_ == jsonl ? rows_.next() : lines_.next());
    if (!line) {
      return std::nullopt;
    }
    bytes += line->text.size();
    InputRow row{{line->text}, lines_.name(), line->number};
    row.warning = table_ ? table_->doubt_about(*line) : std::exchange(warning_, {});
    if (line->text.starts_with("{\"") && std::exchange(guessed_text_, false)) {
      row.warning = "this looks like JSON, but the first line was text, so it is parsed whole";
    }
    try {
      line->check();
      if (table_ || !line->blank()) {
        unpack(*line, row);
      }
      if (row_options_) {
        row.request.options = options_of_row(row.fields);
        warn_of_misplaced_option(row);
      }
    } catch (const InputError& error) {
      row.error = error;
    }
    return row;
  }

 private:
  /// Only of the first, since the key may well be the caller's own.
  void warn_of_misplaced_option(InputRow& row) {
    if (!has_warned_ && row.warning.empty()) {
      row.warning = misplaced_option(row.fields).value_or("");
      has_warned_ = !row.warning.empty();
    }
  }

  void settle_format() {
    if (!format_ && !trim(lines_.peek(/*one_line=*/true)).empty()) {
      format_ = is_json() ? jsonl : otherwise_;
      guessed_text_ = format_ == text;
      if (guessed_text_ && may_begin_a_table(lines_.peek(/*one_line=*/true))) {
        warning_ =
            "this looks like a table, but each line is parsed whole; --column NAME reads a table, "
            "and "
            "--input-format text keeps to lines";
      }
    }
    if (format_ == table && !table_) {
      table_.emplace(lines_, column_,
                     "Name one with --column, or read whole lines with --input-format text");
    }
  }

  /// A line that is cut short, or too long to peek at, is JSON all the same.
  bool is_json() {
    static const RE2 object(R"(^[\s\[]*\{\s*"(\\.|[^"\\])*"\s*:)");
    static const RE2 strings(R"(^\s*\[\s*("(\\.|[^"\\])*"\s*(,\s*"|\]\s*$)|\]\s*$))");
    const bool document = opens_document(lines_);
    const std::string_view head = lines_.peek(/*one_line=*/!document);
    return RE2::PartialMatch(head, object) || (document && RE2::PartialMatch(head, strings));
  }

  void unpack(const Line& line, InputRow& row) const {
    if (table_) {
      row.fields = table_->cells_of(line);
      row.request.text =
          row.fields.is_null() ? "" : text_member(row.fields, table_->column().c_str());
      for (const std::string& name : table_->names()) {
        if (row_options_ && fold(name) == "options" && row.fields.contains(name)) {
          row.fields.emplace("options", Json(row.fields[name]));
        }
      }
    } else if (format_ == jsonl && trim(line.text).starts_with('"')) {
      row.request.text = parse_json(line.text);
    } else if (format_ == jsonl) {
      row.fields = parse_object(line.text);
      row.request.text = text_member(row.fields, column_.c_str());
    }
  }

  LineReader lines_;
  JsonRows rows_{lines_};
  std::optional<TableReader> table_;
  std::optional<InputFormat> format_;
  std::string column_;
  /// What a source is if nothing names its format and it is not JSON.
  InputFormat otherwise_;
  bool row_options_;
  bool has_warned_ = false;
  /// Until a line has been found to belie it.
  bool guessed_text_ = false;
  /// For the next row.
  std::string warning_;
};

InputReader::InputReader(std::vector<std::filesystem::path> sources, InputLayout layout)
    : paths_(std::move(sources)), layout_(std::move(layout)) {
  if (layout_.column && layout_.format == text) {
    throw Error("plain text has no columns; leave out --column or --input-format");
  }
  for (const std::filesystem::path& path : paths_) {
    if (path != "-" && access(path.c_str(), R_OK) != 0) {
      throw_file_error("read", path);
    }
  }
}

InputReader::~InputReader() = default;

bool InputReader::ready() {
  std::error_code unknown;
  return source_ ? source_->ready()
                 : opened_ < paths_.size() && paths_[opened_] != "-" &&
                       is_regular_file(paths_[opened_], unknown);
}

std::vector<InputRow> InputReader::next(std::size_t most_lines, bool may_wait) {
  std::vector<InputRow> chunk;
  std::size_t bytes = 0;
  // A chunk ends with its source, so that a failure to open the next loses none of its rows.
  while (chunk.empty() ? may_wait || ready()
                       : source_ && ready() && chunk.size() < most_lines && bytes < chunk_bytes) {
    if (!source_) {
      if (opened_ == paths_.size()) {
        break;
      }
      source_ = std::make_unique<Source>(paths_[opened_++], layout_);
    }
    if (std::optional<InputRow> row = source_->next(bytes)) {
      chunk.push_back(std::move(*row));
    } else {
      source_.reset();
    }
  }
  return chunk;
}

}  // namespace espalier

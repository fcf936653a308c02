#include "engine/stream/requests.h"

#include <re2/re2.h>
#include <unistd.h>
#include <map>

#include "engine/stream/json_options.h"
#include "io/file.h"
#include "io/json_rows.h"
#include "io/limits.h"
#include "io/unicode.h"
#include "records/record_json.h"
#include "records/table.h"

namespace espalier {
namespace {

using enum RequestFormat;

constexpr std::size_t chunk_bytes = std::size_t{1} << 20;

std::optional<RequestFormat> format_by_name(const std::filesystem::path& path,
                                            const RequestLayout& layout) {
  static const std::map<std::string, RequestFormat> formats = {
      {".jsonl", jsonl}, {".ndjson", jsonl}, {".json", jsonl},
      {".csv", table},   {".tsv", table},    {".txt", text}};
  const auto found = formats.find(squeeze(path.extension().string()));
  // Excel saves TSV as .txt.
  if (layout.format || found == formats.end() || (found->second == text && layout.column)) {
    return layout.format;
  }
  return found->second;
}

/// A table's cell holds them as text. Throws InputError.
RequestOptions options_in(const Json& given) try {
  if (!given.is_string()) {
    return read_request_options(given);
  }
  const auto& cell = given.get_ref<const std::string&>();
  return trim(cell).empty() ? RequestOptions() : read_request_options(parse_json(cell));
} catch (const Error& error) {
  throw InputError(invalid_options, error.what());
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

class RequestReader::Source {
 public:
  Source(const std::filesystem::path& path, const RequestLayout& layout)
      : lines_(path, Limits::line_bytes),
        format_(format_by_name(path, layout)),
        column_(layout.column.value_or("input")),
        otherwise_(layout.column ? table : text),
        row_options_(layout.row_options) {}

  bool ready() { return table_ ? table_->ready() : rows_.ready(); }

  std::optional<Request> next(std::size_t& bytes) {
    settle_format();
    const std::optional<Line> line =
        table_ ? table_->next() : (format_ == jsonl ? rows_.next() : lines_.next());
    if (!line) {
      return std::nullopt;
    }
    bytes += line->text.size();
    Request request{line->text, lines_.name(), line->number};
    request.warning = table_ ? table_->doubt_about(*line) : std::exchange(warning_, {});
    if (line->text.starts_with("{\"") && std::exchange(guessed_text_, false)) {
      request.warning = "this looks like JSON, but the first line was text, so it is parsed whole";
    }
    try {
      line->check();
      if (table_ || !line->blank()) {
        unpack(*line, request);
      }
      if (row_options_ && has(request.fields, "options")) {
        request.options = options_in(request.fields["options"]);
      }
    } catch (const InputError& error) {
      request.error = error;
    }
    return request;
  }

 private:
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

  void unpack(const Line& line, Request& request) const {
    if (table_) {
      request.fields = table_->cells_of(line);
      request.input =
          request.fields.is_null() ? "" : text_member(request.fields, table_->column().c_str());
    } else if (format_ == jsonl && trim(line.text).starts_with('"')) {
      request.input = parse_json(line.text);
    } else if (format_ == jsonl) {
      request.fields = parse_object(line.text);
      request.input = text_member(request.fields, column_.c_str());
    }
  }

  LineReader lines_;
  JsonRows rows_{lines_};
  std::optional<TableReader> table_;
  std::optional<RequestFormat> format_;
  std::string column_;
  /// What a source is if nothing names its format and it is not JSON.
  RequestFormat otherwise_;
  bool row_options_;
  /// Until a line has been found to belie it.
  bool guessed_text_ = false;
  /// For the next request.
  std::string warning_;
};

RequestReader::RequestReader(std::vector<std::filesystem::path> sources, RequestLayout layout)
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

RequestReader::~RequestReader() = default;

bool RequestReader::ready() {
  std::error_code unknown;
  return source_ ? source_->ready()
                 : opened_ < paths_.size() && paths_[opened_] != "-" &&
                       is_regular_file(paths_[opened_], unknown);
}

std::vector<Request> RequestReader::next(std::size_t most_lines, bool may_wait) {
  std::vector<Request> chunk;
  std::size_t bytes = 0;
  // A chunk ends with its source, so that a failure to open the next loses none of its requests.
  while (chunk.empty() ? may_wait || ready()
                       : source_ && ready() && chunk.size() < most_lines && bytes < chunk_bytes) {
    if (!source_) {
      if (opened_ == paths_.size()) {
        break;
      }
      source_ = std::make_unique<Source>(paths_[opened_++], layout_);
    }
    if (std::optional<Request> request = source_->next(bytes)) {
      chunk.push_back(std::move(*request));
    } else {
      source_.reset();
    }
  }
  return chunk;
}

}  // namespace espalier

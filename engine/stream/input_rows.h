#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "espalier/parser.h"
#include "io/json.h"

namespace espalier {

/// `jsonl` covers a JSON array too, and `table` both CSV and TSV.
enum class InputFormat { text, jsonl, table };

/// One line or row that asks to be parsed.
struct InputRow {
  Request request;
  /// Where it came from. A line is counted from 1.
  std::string source = {};
  std::size_t line = 1;
  /// A JSON line's keys or a row's cells, or null.
  Json fields = {};
  /// Why the line could not be read, in which case the text is what there was of it.
  std::optional<InputError> error = std::nullopt;
  /// What its owner should hear of how it was read, if anything.
  std::string warning = {};

  std::string place() const { return source + ':' + std::to_string(line); }
};

struct InputLayout {
  /// Without it, a source's extension settles it, or else its first line that is not blank.
  std::optional<InputFormat> format;
  /// The key or column that has the utterance, if not `input`. With it, no source is plain text.
  std::optional<std::string> column;
  /// Whether the key or column `options` holds a row's own.
  bool row_options = true;
};

/// Reads rows from one source after another.
class InputReader {
 public:
  /// Throws Error if a source is missing.
  InputReader(std::vector<std::filesystem::path> sources, InputLayout layout);
  ~InputReader();

  /// The rows that have arrived, up to `most_lines`. If `may_wait`, it waits for one, and is
  /// empty only at the end. Throws Error if a source cannot be read.
  std::vector<InputRow> next(std::size_t most_lines, bool may_wait = true);

 private:
  class Source;

  /// Whether the next step of reading would return without waiting for a writer.
  bool ready();

  std::vector<std::filesystem::path> paths_;
  InputLayout layout_;
  std::size_t opened_ = 0;
  std::unique_ptr<Source> source_;
};

}  // namespace espalier

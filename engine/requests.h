#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "corpus/record_json.h"
#include "text/lines.h"

namespace espalier {

enum class RequestFormat { text, jsonl };

/// One line that asks to be parsed.
struct Request {
  std::string input;
  /// Where it came from. A line is counted from 1.
  std::string source = {};
  std::size_t line = 1;
  /// A JSON line's keys, or null.
  Json fields = {};
  /// Why the line could not be read, in which case `input` is what there was of it.
  std::optional<InputError> error = std::nullopt;
};

/// Reads requests from one source after another.
class ESPALIER_API RequestReader {
 public:
  /// Without `format`, a source's extension settles it, or else its first line that is not blank.
  /// Throws Error if a source is missing.
  RequestReader(std::vector<std::filesystem::path> sources, std::optional<RequestFormat> format);

  /// Waits for one request, and adds those that have already arrived, up to `most_lines`. Empty at
  /// the end. Throws Error if a source cannot be read.
  std::vector<Request> next(std::size_t most_lines);

 private:
  Request read(const Line& line);

  std::vector<std::filesystem::path> sources_;
  std::optional<RequestFormat> given_format_;
  std::size_t opened_ = 0;
  std::unique_ptr<LineReader> lines_;
  std::optional<RequestFormat> format_;
};

}  // namespace espalier

#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "espalier/error.h"

namespace espalier {

struct Line {
  /// Without its line ending or a byte-order mark. Only the start, if the line was too long.
  std::string text;
  /// Counted from 1.
  std::size_t number = 0;
  /// The limit that the line is past, or 0.
  std::size_t past_limit = 0;

  /// Whether it holds only white space.
  bool blank() const;

  /// Throws InputError if the line was too long, or is not text in UTF-8.
  void check() const;
};

/// Reads a file or a pipe line by line, in bounded memory.
class LineReader {
 public:
  /// `-` is standard input. Throws Error if `path` cannot be opened.
  LineReader(const std::filesystem::path& path, std::size_t max_bytes);
  ~LineReader();
  LineReader(const LineReader&) = delete;
  LineReader& operator=(const LineReader&) = delete;

  /// The next line, or nothing at the end. Throws Error if reading fails.
  std::optional<Line> next() { return next(max_bytes_); }

  /// Whether `next` would return without waiting for a writer.
  bool ready();

  /// The start of what is unread, without a byte-order mark. It waits for 64 KiB, or with
  /// `one_line` only for a line's end. The view is valid until the next call.
  std::string_view peek(bool one_line = false);

  /// All that is unread, with LF between its lines, and numbered as the first of them.
  /// Throws Error if it is past the limit on documents, or is not UTF-8.
  Line rest();

  /// What messages call the source.
  const std::string& name() const { return name_; }
  /// And a line of it.
  std::string place(std::size_t line) const { return name_ + ':' + std::to_string(line); }

 private:
  std::string_view unread() const { return std::string_view(buffer_).substr(consumed_); }
  void refill();
  std::optional<Line> next(std::size_t max_bytes);

  std::string name_;
  int descriptor_;
  std::size_t max_bytes_;
  std::string buffer_;
  std::size_t consumed_ = 0;
  std::size_t count_ = 0;
  /// Settled by the first block that has one.
  char ending_ = '\n';
  bool ending_is_known_ = false;
  bool ended_ = false;
};

}  // namespace espalier

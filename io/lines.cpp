#include "io/lines.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>
#include <algorithm>
#include <array>

#include "io/file.h"
#include "io/limits.h"
#include "io/unicode.h"

namespace espalier {
namespace {

constexpr std::string_view byte_order_mark = "\uFEFF";
constexpr std::size_t excerpt_bytes = 200;
constexpr std::size_t block_bytes = 64 * 1024;

}  // namespace

bool Line::blank() const {
  return past_limit == 0 && skip_white_space(text, 0) == text.size();
}

void Line::check() const {
  if (past_limit != 0) {
    throw InputError("line_too_long",
                     fmt::format("the line is longer than the limit of {} bytes", past_limit));
  }
  check_utf8(text);
  // Read as UTF-8, UTF-16 has no other fault.
  if (const std::size_t at = text.find('\0'); at != std::string::npos) {
    throw InputError(
        "invalid_utf8",
        fmt::format(
            "the text is not UTF-8: byte {} is 0x00, as in UTF-16 or a binary file such as .xlsx",
            at + 1));
  }
}

LineReader::LineReader(const std::filesystem::path& path, std::size_t max_bytes)
    : name_(path == "-" ? "<stdin>" : path.string()),
      descriptor_(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC)),
      max_bytes_(max_bytes) {
  if (descriptor_ < 0) {
    throw_file_error("read", name_);
  }
}

LineReader::~LineReader() {
  close(descriptor_);
}

void LineReader::refill() {
  std::array<char, block_bytes> block;
  const ssize_t count = read(descriptor_, block.data(), block.size());
  if (count < 0) {
    throw_file_error("read", name_);
  }
  buffer_.erase(0, consumed_).append(block.data(), count);
  consumed_ = 0;
  ended_ = count == 0;
  // Spreadsheets for the Mac end lines with a CR alone. Elsewhere a stray CR must not split a line.
  if (!ending_is_known_ && !buffer_.empty()) {
    // A CR at the very end may be half of a CRLF.
    const auto returns = std::count(buffer_.begin(), buffer_.end() - 1, '\r');
    const auto feeds = std::ranges::count(buffer_, '\n');
    ending_is_known_ = returns + feeds > 0;
    ending_ = returns > feeds && buffer_.find("\r\n") == std::string::npos ? '\r' : '\n';
  }
}

bool LineReader::ready() {
  while (!ended_ && unread().find(ending_) == std::string_view::npos) {
    pollfd source{descriptor_, POLLIN, 0};
    if (unread().size() > max_bytes_ || poll(&source, 1, 0) <= 0) {
      return false;
    }
    refill();
  }
  return true;
}

std::string_view LineReader::peek(bool one_line) {
  while (!ended_ && unread().size() < block_bytes &&
         (!one_line || unread().find(ending_) == std::string_view::npos)) {
    refill();
  }
  const std::string_view start =
      unread().substr(unread().starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
  return one_line ? start.substr(0, start.find(ending_)) : start;
}

Line LineReader::rest() {
  Line whole{.number = count_ + 1};
  while (const std::optional<Line> line = next(Limits::document_bytes)) {
    if (line->past_limit != 0 || whole.text.size() + line->text.size() > Limits::document_bytes) {
      throw Error(
          fmt::format("{} is larger than the limit of {} bytes for JSON that is not JSON "
                      "Lines, and for YAML",
                      name_, Limits::document_bytes));
    }
    try {
      line->check();
    } catch (const InputError& error) {
      throw Error(fmt::format("{}: {}", place(line->number), error.what()));
    }
    whole.text.append(line->text).push_back('\n');
  }
  return whole;
}

std::optional<Line> LineReader::next(std::size_t max_bytes) {
  // Enough to tell that a line is too long once its mark and its CR are gone.
  const std::size_t kept = max_bytes + byte_order_mark.size() + 2;
  Line line{.number = ++count_};
  std::size_t end = std::string_view::npos;
  while (end == std::string_view::npos && !(ended_ && unread().empty())) {
    if (unread().empty()) {
      refill();
    }
    end = unread().find(ending_);
    line.text += unread().substr(0, std::min(end, kept - line.text.size()));
    consumed_ = end == std::string_view::npos ? buffer_.size() : consumed_ + end + 1;
  }
  // Not only on the first line, because files that start with a mark get concatenated.
  if (line.text.starts_with(byte_order_mark)) {
    line.text.erase(0, byte_order_mark.size());
  }
  if (end == std::string_view::npos && line.text.empty()) {
    return std::nullopt;
  }
  while (line.text.ends_with('\r')) {
    line.text.pop_back();
  }
  if (line.text.size() > max_bytes) {
    line.text = line.text.substr(0, std::min(excerpt_bytes, max_bytes));
    line.past_limit = max_bytes;
  }
  return line;
}

}  // namespace espalier

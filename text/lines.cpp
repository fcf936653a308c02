#include "text/lines.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>
#include <array>
#include <format>

#include "ontology/file.h"
#include "text/unicode.h"

namespace espalier {
namespace {

constexpr std::string_view byte_order_mark = "\uFEFF";
constexpr std::size_t excerpt_bytes = 200;

}  // namespace

void Line::check() const {
  if (past_limit != 0) {
    throw InputError("line_too_long",
                     std::format("the line is longer than the limit of {} bytes", past_limit));
  }
  check_utf8(text);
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
  std::array<char, 64 * 1024> block;
  const ssize_t count = read(descriptor_, block.data(), block.size());
  if (count < 0) {
    throw_file_error("read", name_);
  }
  buffer_.erase(0, consumed_).append(block.data(), count);
  consumed_ = 0;
  ended_ = count == 0;
  // Spreadsheets for the Mac end lines with a CR alone. Elsewhere a stray CR must not split a line.
  if (ending_ == '\0') {
    ending_ = buffer_.find('\r') != std::string::npos && buffer_.find('\n') == std::string::npos
                  ? '\r'
                  : '\n';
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

std::optional<Line> LineReader::next() {
  // Enough to tell that a line is too long once its mark and its CR are gone.
  const std::size_t kept = max_bytes_ + byte_order_mark.size() + 2;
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
  if (line.text.ends_with('\r')) {
    line.text.pop_back();
  }
  if (line.text.size() > max_bytes_) {
    line.text.resize(std::min(excerpt_bytes, max_bytes_));
    line.past_limit = max_bytes_;
  }
  return line;
}

}  // namespace espalier

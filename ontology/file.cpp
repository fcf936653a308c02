#include "ontology/file.h"

#include <fcntl.h>
#include <unistd.h>
#include <cerrno>
#include <format>
#include <fstream>
#include <sstream>
#include <system_error>

namespace espalier {

void throw_file_error(std::string_view verb, const std::filesystem::path& path) {
  const std::string cause = std::generic_category().message(errno);
  throw Error(std::format("cannot {} {}: {}", verb, path.string(), cause));
}

std::string read_file(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  file.peek();  // A folder opens, and fails only when read.
  if (!file.is_open() || file.bad()) {
    throw_file_error("read", path);
  }
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return std::move(bytes).str();
}

OutputFile::OutputFile(const std::filesystem::path& path) : path_(path) {
  std::error_code unknown;  // Whatever hides the path's status also fails `open`, which names it.
  const auto status = std::filesystem::status(path, unknown);
  if (path == "-") {
    path_ = "standard output";
    descriptor_ = dup(STDOUT_FILENO);
  } else if (std::filesystem::exists(status) && !std::filesystem::is_regular_file(status)) {
    descriptor_ = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    path_ = std::filesystem::exists(status) ? std::filesystem::canonical(path) : path;
    const mode_t mode =
        std::filesystem::exists(status) ? static_cast<mode_t>(status.permissions()) : 0666;
    temporary_ = std::format("{}.{}.partial", path_.string(), getpid());
    descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode);
  }
  if (descriptor_ < 0) {
    throw_file_error("write", path_);
  }
}

OutputFile::~OutputFile() {
  close(descriptor_);
  if (!temporary_.empty()) {
    unlink(temporary_.c_str());
  }
}

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count < 0) {
      throw_file_error("write", path_);
    }
    bytes.remove_prefix(count);
  }
}

void OutputFile::commit() {
  if (!temporary_.empty() &&
      (fsync(descriptor_) != 0 || rename(temporary_.c_str(), path_.c_str()) != 0)) {
    throw_file_error("write", path_);
  }
  temporary_.clear();
}

bool OutputFile::is_terminal() const {
  return isatty(descriptor_) != 0;
}

}  // namespace espalier

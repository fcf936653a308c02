#pragma once

#include <sys/types.h>
#include <filesystem>
#include <string>
#include <string_view>

#include "espalier/error.h"

namespace espalier {

/// Throws an Error that names `path`, what was being done to it, and the cause in `errno`.
[[noreturn]] void throw_file_error(std::string_view verb, const std::filesystem::path& path);

/// A whole file's bytes. Throws Error, also if there are more than `most_bytes`.
std::string read_file(const std::filesystem::path& path,
                      std::size_t most_bytes = std::string::npos);

/// Where results go. A regular file keeps what it held until `commit`, and is never left half
/// written, however the process ends. Standard output, which is `-`, and pipes get each write at
/// once. Every call throws Error.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(std::string_view bytes);
  void commit();

  bool is_terminal() const;

 private:
  void open_draft(mode_t mode);

  std::filesystem::path path_;
  /// The name that `commit` renames. Empty when writes go straight to `path_`.
  std::filesystem::path draft_;
  /// Until `commit`, the draft has no name, so that a killed process leaves nothing.
  bool nameless_ = false;
  int descriptor_ = -1;
};

/// A claim on a file's name, whether or not the file exists. It leaves nothing behind, however the
/// process ends.
class NameLock {
 public:
  explicit NameLock(const std::filesystem::path& path);
  ~NameLock();
  NameLock(const NameLock&) = delete;
  NameLock& operator=(const NameLock&) = delete;

  /// False if another had the name first. Where the file system has no locks, it is always true.
  bool is_held() const { return is_held_; }

 private:
  int folder_;
  bool is_held_ = true;
};

}  // namespace espalier

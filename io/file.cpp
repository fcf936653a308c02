#include "io/file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <array>
#include <cerrno>
#include <fstream>
#include <memory>
#include <random>
#include <system_error>
#include <tuple>

namespace espalier {
namespace {

/// A hint. With small pages, the faults in reading a model take a sixth of the time to start.
void prefer_huge_pages(void* start, std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  if (std::align(huge_page, huge_page, start, bytes) != nullptr) {
    madvise(start, bytes / huge_page * huge_page, MADV_HUGEPAGE);
  }
}

/// Where a link to a file that is not there yet leads.
std::filesystem::path end_of_links(std::filesystem::path path) {
  for (std::error_code unusable; is_symlink(path, unusable);) {
    path = path.parent_path() / read_symlink(path);
  }
  return path;
}

}  // namespace

void throw_file_error(std::string_view verb, const std::filesystem::path& path) {
  const std::string cause = std::generic_category().message(errno);
  throw Error(fmt::format("cannot {} {}: {}", verb, path.string(), cause));
}

std::string read_file(const std::filesystem::path& path, std::size_t most_bytes) {
  std::ifstream file(path, std::ios::binary);
  std::string bytes;
  std::error_code no_size;
  if (const std::size_t size = file_size(path, no_size); !no_size) {
    bytes.reserve(std::min(size, most_bytes));
    prefer_huge_pages(bytes.data(), bytes.capacity());
  }
  for (std::array<char, 64 * 1024> block; file && bytes.size() <= most_bytes;) {
    file.read(block.data(), block.size());
    bytes.append(block.data(), file.gcount());
  }
  if (!file.is_open() || file.bad()) {
    throw_file_error("read", path);
  }
  if (bytes.size() > most_bytes) {
    throw Error(fmt::format("{} is larger than the limit of {} bytes", path.string(), most_bytes));
  }
  return bytes;
}

OutputFile::OutputFile(const std::filesystem::path& path) : path_(path) {
  struct stat status = {};
  const bool exists = stat(path.c_str(), &status) == 0;
  if (path == "-" || path == "/dev/stdout") {
    path_ = "standard output";
    descriptor_ = dup(STDOUT_FILENO);
  } else if (!exists && errno == ENOENT) {
    path_ = end_of_links(path);
    open_draft(0666);
  } else if (exists && (!S_ISREG(status.st_mode) || path == "/dev/stderr" ||
                        path.parent_path() == "/dev/fd")) {
    descriptor_ = open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  } else if (exists && access(path.c_str(), W_OK) == 0) {
    path_ = std::filesystem::canonical(path);
    open_draft(0600);
    // Only root may give a file away, and it then keeps its mode all the same.
    if (descriptor_ >= 0 && fchown(descriptor_, status.st_uid, status.st_gid) != 0) {
      std::ignore = fchown(descriptor_, -1, status.st_gid);
    }
    if (descriptor_ >= 0) {
      fchmod(descriptor_, status.st_mode & 07777);
    }
  }
  if (descriptor_ < 0) {
    throw_file_error("write", path_);
  }
}

void OutputFile::open_draft(mode_t mode) {
  const std::filesystem::path folder = std::filesystem::absolute(path_).parent_path();
  draft_ = folder / fmt::format(".espalier-{:x}.partial", std::random_device{}());
  descriptor_ = open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
  nameless_ = descriptor_ >= 0;
  if (!nameless_) {  // Network and FAT file systems have no such files.
    descriptor_ = open(draft_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
  }
}

OutputFile::~OutputFile() {
  close(descriptor_);
  if (!draft_.empty()) {
    unlink(draft_.c_str());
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
  if (draft_.empty()) {
    return;
  }
  const std::string self = fmt::format("/proc/self/fd/{}", descriptor_);
  if (fsync(descriptor_) != 0 ||
      (nameless_ &&
       linkat(AT_FDCWD, self.c_str(), AT_FDCWD, draft_.c_str(), AT_SYMLINK_FOLLOW) != 0) ||
      rename(draft_.c_str(), path_.c_str()) != 0) {
    throw_file_error("write", path_);
  }
  draft_.clear();
}

bool OutputFile::is_terminal() const {
  return isatty(descriptor_) != 0;
}

// The name stands for one byte of its folder. A folder takes only shared locks, so each claimant
// takes one, and then looks for another's.
NameLock::NameLock(const std::filesystem::path& path)
    : folder_(open(absolute(path).parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  const auto byte = static_cast<off_t>(std::hash<std::string>{}(path.filename()) >> 2);
  struct flock range = {.l_type = F_RDLCK, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
  if (fcntl(folder_, F_OFD_SETLK, &range) == 0) {
    range.l_type = F_WRLCK;
    is_held_ = fcntl(folder_, F_OFD_GETLK, &range) != 0 || range.l_type == F_UNLCK;
  }
}

NameLock::~NameLock() {
  if (folder_ >= 0) {
    close(folder_);
  }
}

}  // namespace espalier

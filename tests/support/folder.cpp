#include <cstdlib>
#include <fstream>

#include "io/file.h"
#include "support/files.h"

namespace espalier::test {

Folder::Folder() {
  std::string name = std::filesystem::temp_directory_path() / "espalier-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw_file_error("create", name);
  }
  path_ = name;
}

Folder::~Folder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string Folder::write(const std::string& name, const std::string& bytes) const {
  std::filesystem::create_directories((path_ / name).parent_path());
  std::ofstream(path_ / name, std::ios::binary) << bytes;
  return path_ / name;
}

}  // namespace espalier::test

#include "plugins/installation.h"

#include <dlfcn.h>

namespace espalier {
namespace {

std::filesystem::path find_library() {
  Dl_info library{};
  dladdr(reinterpret_cast<const void*>(&find_library), &library);
  return std::filesystem::weakly_canonical(std::filesystem::absolute(library.dli_fname));
}

// Found at load, because the loader's path may be relative to a working folder that then changes.
const std::filesystem::path library_path = find_library();

}  // namespace

std::filesystem::path library_folder() {
  return library_path.parent_path();
}

}  // namespace espalier

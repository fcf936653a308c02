#include "plugins/torch_library.h"

#include <dlfcn.h>

#include "espalier/error.h"
#include "plugins/build_features.h"
#include "plugins/installation.h"

namespace espalier {
namespace {

std::filesystem::path torch_library_path() {
  return library_folder() / "libespalier_torch.so";
}

}  // namespace

std::optional<std::string> installed_libtorch() {
  return exists(torch_library_path()) ? std::optional(build::torch_version) : std::nullopt;
}

const void* torch_symbol(const char* symbol, std::string_view user) {
  const std::string need = std::string(user) + " needs " + torch_library_path().string();
  if (!installed_libtorch()) {
    throw Error(need +
                ", and this is only the runtime; `./dev install DIR`, without --runtime, installs "
                "everything, and `./dev build` builds it");
  }
  // It is as visible as libespalier: to plugins in a program, and not to all of Python's modules.
  const bool global = dlsym(dlopen(nullptr, RTLD_LAZY), "espalier_open") != nullptr;
  void* const library =
      dlopen(torch_library_path().c_str(), RTLD_LAZY | (global ? RTLD_GLOBAL : RTLD_LOCAL));
  const void* const address = library == nullptr ? nullptr : dlsym(library, symbol);
  if (address == nullptr) {
    throw Error(need + ", which cannot be loaded: " + dlerror());
  }
  return address;
}

}  // namespace espalier

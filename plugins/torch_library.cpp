#include "plugins/torch_library.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include "espalier/error.h"
#include "plugins/build_features.h"
#include "plugins/installation.h"

namespace espalier {
namespace {

std::filesystem::path torch_library_path() {
  return library_folder() / "libespalier_torch.so";
}

std::string version_of(void* libtorch) {
  auto* const ask =
      reinterpret_cast<std::uint64_t (*)()>(dlsym(libtorch, "aoti_torch_abi_version"));
  if (ask == nullptr) {
    return "an earlier one";
  }
  const std::uint64_t packed = ask();
  return fmt::format("{}.{}.{}", packed >> 56, (packed >> 48) & 0xFF, (packed >> 40) & 0xFF);
}

/// Makes the process's libtorch, or the first that the loader finds, visible to our libraries.
void load_libtorch(std::string_view user) {
  const auto refuse = [&](const std::string& cause) {
    throw Error(fmt::format(
        "{0} needs libtorch {1}, {2}. `pip install torch=={1}` gets it, and so does the "
        "espalier_train wheel. In Python, `import torch` before it is needed",
        user, build::torch_version, cause));
  };
  void* const libtorch = dlopen("libtorch.so", RTLD_LAZY | RTLD_LOCAL);
  if (libtorch == nullptr) {
    refuse(fmt::format("which cannot be loaded ({})", dlerror()));
  }
  if (const std::string version = version_of(libtorch); version != build::torch_version) {
    refuse("but this is " + version);
  }
  // pip's libtorch exports its own copies of parts of libstdc++, which must not come first.
  dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_GLOBAL);
  dlopen("libtorch.so", RTLD_LAZY | RTLD_GLOBAL);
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
  if (build::is_python_package) {
    load_libtorch(user);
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

#include "plugins/descriptor.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <algorithm>
#include <cstring>

namespace espalier {

void refuse_plugin(const std::filesystem::path& library, const std::string& cause) {
  throw PluginError(fmt::format("cannot load the plugin {}: {}", library.string(), cause));
}

void refuse_build(const std::filesystem::path& library, const std::string& found) {
  refuse_plugin(library, found + "; plugins must be built with " + plugin_requirements());
}

const void* open_descriptor(const std::filesystem::path& library, const char* entry_point,
                            std::uint32_t abi, std::size_t size) {
  void* const handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) {
    refuse_build(library, dlerror());
  }
  auto* const entry = reinterpret_cast<const void* (*)()>(dlsym(handle, entry_point));
  if (entry == nullptr) {
    refuse_plugin(library, std::string("it has no entry point called ") + entry_point);
  }
  const void* descriptor = nullptr;
  try {
    descriptor = entry();
  } catch (const std::exception& error) {
    refuse_plugin(library, std::string("its entry point threw: ") + error.what());
  } catch (...) {
    refuse_plugin(library, "its entry point threw");
  }
  if (descriptor == nullptr) {
    refuse_plugin(library, "its entry point returned no descriptor");
  }
  struct {
    std::uint32_t abi;
    std::uint32_t size;
  } start = {};
  std::memcpy(&start, descriptor, sizeof start);
  if (start.abi != abi) {
    refuse_build(library, fmt::format("it has plugin ABI {}", start.abi));
  }
  if (start.size != size) {
    refuse_build(library, fmt::format("its descriptor has {} bytes, not {}", start.size, size));
  }
  return descriptor;
}

void check_texts(const std::filesystem::path& library, std::span<const OptionSpec> options,
                 std::span<const Preset> presets) {
  const auto has_gap = [](const auto& entries, auto text) {
    return std::ranges::any_of(entries, [&](const auto& each) {
      return each.name == nullptr || each.help == nullptr || each.*text == nullptr;
    });
  };
  if (has_gap(options, &OptionSpec::default_value) || has_gap(presets, &Preset::settings)) {
    refuse_plugin(library, "one of its options or presets lacks one of its three texts");
  }
}

}  // namespace espalier

#include "plugins/plugin.h"

#include <dlfcn.h>
#include <algorithm>
#include <format>

#include "espalier/plugin.h"

namespace espalier {

std::string plugin_requirements() {
  return std::format("plugin ABI {} and libtorch {}", plugin_abi, TORCH_VERSION);
}

Plugin load_plugin(const std::filesystem::path& path) {
  const auto refusal = [&](const std::string& cause) {
    return PluginError(std::format("cannot load the plugin {}: {}", path.string(), cause));
  };
  const auto mismatch = [&](const std::string& found) {
    return refusal(std::format("{}; plugins must be built with {}", found, plugin_requirements()));
  };

  // Given a bare name, dlopen would search the system's folders.
  const std::filesystem::path file =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path));
  void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    throw mismatch(dlerror());
  }
  auto* entry = reinterpret_cast<decltype(&espalier_plugin)>(dlsym(library, "espalier_plugin"));
  if (entry == nullptr) {
    throw refusal("it has no entry point called espalier_plugin");
  }
  const PluginDescriptor* descriptor = nullptr;
  try {
    descriptor = entry();
  } catch (const std::exception& error) {
    throw refusal(std::string("its entry point threw: ") + error.what());
  } catch (...) {
    throw refusal("its entry point threw");
  }
  if (descriptor == nullptr) {
    throw refusal("its entry point returned no descriptor");
  }
  if (descriptor->abi != plugin_abi) {
    throw mismatch(std::format("it has plugin ABI {}", descriptor->abi));
  }
  if (descriptor->size != sizeof(PluginDescriptor)) {
    throw mismatch(std::format("its descriptor has {} bytes, not {}", descriptor->size,
                               sizeof(PluginDescriptor)));
  }
  if (descriptor->torch_version == nullptr || descriptor->name == nullptr ||
      descriptor->help == nullptr || descriptor->create == nullptr) {
    throw refusal("its descriptor lacks a libtorch version, a name, a help text or a factory");
  }
  const auto has_gap = [](const auto& entries, auto text) {
    return std::ranges::any_of(entries, [&](const auto& each) {
      return each.name == nullptr || each.help == nullptr || each.*text == nullptr;
    });
  };
  if (has_gap(descriptor->options, &OptionSpec::default_value) ||
      has_gap(descriptor->presets, &Preset::settings)) {
    throw refusal("one of its options or presets lacks one of its three texts");
  }
  if (std::string_view(descriptor->torch_version) != TORCH_VERSION) {
    throw mismatch(std::format("it was built with libtorch {}", descriptor->torch_version));
  }
  return {file,
          descriptor->name,
          descriptor->help,
          descriptor->weights_version,
          descriptor->options,
          descriptor->presets,
          descriptor->create,
          descriptor->reads_pretrained};
}

}  // namespace espalier

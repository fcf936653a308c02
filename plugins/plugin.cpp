#include "plugins/plugin.h"

#include <fmt/format.h>
#include <algorithm>

#include "plugins/descriptor.h"
#include "plugins/torch_library.h"

namespace espalier {
namespace {

Plugin load_native(const PluginFiles& files) {
  const auto& descriptor = *static_cast<const native::PluginDescriptor*>(
      open_descriptor(files.native, "espalier_native_plugin", native::plugin_abi,
                      sizeof(native::PluginDescriptor)));
  Plugin plugin = describe(files, files.native, descriptor);
  plugin.create_native = descriptor.create;
  return plugin;
}

Plugin load_with_torch(const PluginFiles& files) {
  const TorchPlugins* torch = nullptr;
  try {
    torch = &from_torch_library<TorchPlugins>(
        files.native.empty() ? "a plugin without a .native.so beside it" : "its use here");
  } catch (const Error& error) {
    refuse_plugin(files.torch, error.what());
  }
  return torch->load(files);
}

bool describe_one_encoder(const Plugin& one, const Plugin& other) {
  const auto same_option = [](const OptionSpec& a, const OptionSpec& b) {
    return std::string_view(a.name) == b.name &&
           std::string_view(a.default_value) == b.default_value;
  };
  return one.name == other.name && one.weights_version == other.weights_version &&
         std::ranges::equal(one.options, other.options, same_option);
}

bool is_native(const std::filesystem::path& library) {
  return library.stem().extension() == ".native";
}

/// NAME.so for NAME.native.so, and the other way round.
std::filesystem::path partner_of(const std::filesystem::path& library) {
  const std::string name =
      is_native(library) ? library.stem().stem().string() : library.stem().string() + ".native";
  return library.parent_path() / (name + library.extension().string());
}

/// Absolute, since dlopen would search the system's folders for a bare name. Empty if not there.
std::filesystem::path real_path(const std::filesystem::path& path) {
  std::error_code missing;
  return canonical(path, missing);
}

}  // namespace

PluginFiles PluginFiles::of(const std::filesystem::path& library) {
  const std::filesystem::path named = real_path(library);
  // A link's partner may stand beside the link, or beside its target.
  std::filesystem::path partner = real_path(partner_of(library));
  if (partner.empty() && !named.empty()) {
    partner = real_path(partner_of(named));
  }
  const bool native = is_native(library) || is_native(named);
  if (named.empty() && (native || partner.empty())) {
    refuse_plugin(library, "No such file");
  }
  return native ? PluginFiles{partner, named} : PluginFiles{named, partner};
}

Plugin load_plugin(const PluginFiles& files, Libraries libraries) {
  if (files.native.empty()) {
    return load_with_torch(files);
  }
  Plugin native = load_native(files);
  if (files.torch.empty() || libraries == Libraries::native) {
    return native;
  }
  Plugin plugin = load_with_torch(files);
  if (!describe_one_encoder(plugin, native)) {
    refuse_plugin(files.native, "its name, weights version or options are not those of " +
                                    files.torch.string() + "; build the two together");
  }
  plugin.create_native = native.create_native;
  return plugin;
}

std::string plugin_requirements() {
  const std::optional<std::string> libtorch = installed_libtorch();
  return libtorch
             ? fmt::format("plugin ABI {} and libtorch {}, or native plugin ABI {}",
                           torch_plugin_abi, *libtorch, native::plugin_abi)
             : fmt::format("native plugin ABI {} (libtorch is not installed)", native::plugin_abi);
}

}  // namespace espalier

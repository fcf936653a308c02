#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>

#include "espalier/error.h"
#include "espalier/native/plugin.h"
#include "espalier/options.h"

namespace espalier {

class Encoder;
struct EncoderSetup;

/// An encoder's libraries. NAME.so is built on libtorch, and NAME.native.so beside it parses
/// without. A path is empty if there is no such file.
struct PluginFiles {
  std::filesystem::path torch;
  std::filesystem::path native;

  /// From the path of either. Throws PluginError if there is neither.
  static PluginFiles of(const std::filesystem::path& library);

  /// The one that messages name.
  const std::filesystem::path& shown() const { return torch.empty() ? native : torch; }

  bool operator==(const PluginFiles&) const = default;
};

/// An encoder that has been loaded and checked. Its libraries stay until the process ends.
struct Plugin {
  PluginFiles files;
  std::string name;
  std::string help;
  std::uint32_t weights_version = 0;
  std::span<const OptionSpec> options;
  std::span<const Preset> presets;
  /// Each is null unless its library was loaded.
  std::unique_ptr<native::Encoder> (*create_native)(const native::EncoderSetup& setup) = nullptr;
  std::shared_ptr<Encoder> (*create)(const EncoderSetup& setup) = nullptr;
  bool reads_pretrained = false;
};

/// Which of a plugin's two libraries to load. If it has only one, that is loaded.
enum class Libraries { native, both };

/// Throws PluginError, with the path, what was expected and what was found.
Plugin load_plugin(const PluginFiles& files, Libraries libraries);

/// `plugin_abi`, for code that cannot include libtorch's headers.
inline constexpr std::uint32_t torch_plugin_abi = 3;

/// What a plugin must be built with, in words.
std::string plugin_requirements();

/// What libespalier_torch does for plugins.
struct TorchPlugins {
  static constexpr const char* symbol = "espalier_torch_plugins";

  /// Loads `files.torch`.
  Plugin (*load)(const PluginFiles& files);
};

}  // namespace espalier

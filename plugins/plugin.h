#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>

#include "espalier/error.h"
#include "espalier/options.h"

namespace espalier {

class Encoder;
struct EncoderSetup;

/// An encoder library that has been loaded and checked. It stays loaded until the process ends.
struct Plugin {
  std::filesystem::path path;
  std::string name;
  std::string help;
  std::uint32_t weights_version = 0;
  std::span<const OptionSpec> options;
  std::span<const Preset> presets;
  std::shared_ptr<Encoder> (*create)(const EncoderSetup& setup) = nullptr;
  bool reads_pretrained = false;
};

/// Throws PluginError, with the path, what was expected and what was found.
Plugin load_plugin(const std::filesystem::path& path);

/// The plugin ABI and the libtorch that a plugin must be built with, in words.
ESPALIER_API std::string plugin_requirements();

}  // namespace espalier

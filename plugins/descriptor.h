#pragma once

#include <cstddef>

#include "plugins/plugin.h"

// The steps of loading that both of a plugin's libraries go through. Each throws PluginError.
namespace espalier {

[[noreturn]] void refuse_plugin(const std::filesystem::path& library, const std::string& cause);

/// The same, adding what plugins must be built with.
[[noreturn]] void refuse_build(const std::filesystem::path& library, const std::string& found);

/// Opens `library`, and returns the descriptor that its `entry_point` gives, which must start with
/// this `abi` and `size`.
const void* open_descriptor(const std::filesystem::path& library, const char* entry_point,
                            std::uint32_t abi, std::size_t size);

void check_texts(const std::filesystem::path& library, std::span<const OptionSpec> options,
                 std::span<const Preset> presets);

/// What both kinds of descriptor say, without the factory.
template <typename Descriptor>
Plugin describe(const PluginFiles& files, const std::filesystem::path& library,
                const Descriptor& descriptor) {
  if (descriptor.name == nullptr || descriptor.help == nullptr || descriptor.create == nullptr) {
    refuse_plugin(library, "its descriptor lacks a name, a help text or a factory");
  }
  check_texts(library, descriptor.options, descriptor.presets);
  return {files,
          descriptor.name,
          descriptor.help,
          descriptor.weights_version,
          descriptor.options,
          descriptor.presets};
}

}  // namespace espalier

#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "plugins/plugin.h"

namespace espalier {

/// The encoder plugins that can be used.
class Registry {
 public:
  using Paths = std::vector<std::filesystem::path>;

  /// Loads those beside libespalier, those in the folders of ESPALIER_PLUGIN_PATH, and `extra`.
  /// Throws PluginError if one fails to load or two have one name.
  explicit Registry(const Paths& extra = {}, Libraries libraries = Libraries::both);

  /// Loads `library` and no other, so it may have the name of one that is installed.
  static Registry of_one(const std::filesystem::path& library);

  /// The plugin called `name`, for parsing on the CPU. The folders' plugins that need libtorch are
  /// loaded only if none of the others has that name. Throws PluginError.
  static Plugin find_for_parsing(const std::string& name, const Paths& extra);

  /// Loads one more plugin, unless it is here already.
  const Plugin& add(const PluginFiles& files);

  /// Throws PluginError.
  const Plugin& find(const std::string& name) const;

  const std::vector<Plugin>& plugins() const { return plugins_; }

 private:
  Registry(const std::vector<PluginFiles>& installed, const Paths& extra, Libraries libraries);

  Libraries libraries_;
  std::vector<Plugin> plugins_;
};

}  // namespace espalier

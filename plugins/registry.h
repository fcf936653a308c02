#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "plugins/plugin.h"

namespace espalier {

/// The encoder plugins that can be used.
class ESPALIER_API Registry {
 public:
  /// Loads those beside libespalier, those in the folders of ESPALIER_PLUGIN_PATH, and `extra`.
  /// Throws PluginError if one fails to load or two have one name.
  explicit Registry(const std::vector<std::filesystem::path>& extra = {});

  /// Loads `library` and no other, so it may have the name of one that is installed.
  static Registry of_one(const std::filesystem::path& library);

  /// Loads one more library, unless it is here already.
  const Plugin& add(const std::filesystem::path& path);

  /// Throws PluginError.
  const Plugin& find(const std::string& name) const;

  const std::vector<Plugin>& plugins() const { return plugins_; }

 private:
  struct Empty {};
  explicit Registry(Empty /*tag*/) {}

  void add_folder(const std::filesystem::path& folder);

  std::vector<Plugin> plugins_;
};

}  // namespace espalier

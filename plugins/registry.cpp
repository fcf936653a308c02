#include "plugins/registry.h"

#include <fmt/format.h>
#include <cstdlib>
#include <set>

#include "espalier/ontology.h"
#include "io/quoting.h"
#include "io/strings.h"
#include "io/suggestions.h"
#include "plugins/installation.h"

namespace espalier {
namespace {

/// Those beside libespalier, and then those in the folders of ESPALIER_PLUGIN_PATH.
std::vector<PluginFiles> installed_plugins() {
  Registry::Paths folders = {library_folder() / "espalier" / "plugins"};
  if (const char* path = std::getenv("ESPALIER_PLUGIN_PATH")) {
    for (const std::string_view folder : split(path, ':')) {
      folders.emplace_back(folder);
    }
  }
  std::vector<PluginFiles> found;
  for (const std::filesystem::path& folder : folders) {
    if (!is_directory(folder)) {
      continue;
    }
    const std::set<std::filesystem::path> in_order(std::filesystem::directory_iterator(folder), {});
    for (const std::filesystem::path& path : in_order) {
      if (path.extension() == ".so") {
        found.push_back(PluginFiles::of(path));
      }
    }
  }
  return found;
}

}  // namespace

Registry::Registry(const Paths& extra, Libraries libraries)
    : Registry(installed_plugins(), extra, libraries) {}

Registry::Registry(const std::vector<PluginFiles>& installed, const Paths& extra,
                   Libraries libraries)
    : libraries_(libraries) {
  for (const PluginFiles& files : installed) {
    add(files);
  }
  for (const std::filesystem::path& path : extra) {
    add(PluginFiles::of(path));
  }
}

Registry Registry::of_one(const std::filesystem::path& library) {
  return {{}, {library}, Libraries::both};
}

Plugin Registry::find_for_parsing(const std::string& name, const Paths& extra) {
  std::vector<PluginFiles> native = installed_plugins();
  std::erase_if(native, [](const PluginFiles& files) { return files.native.empty(); });
  const Registry registry(native, extra, Libraries::native);
  const Plugin* found = find_named(registry.plugins_, name);
  return found != nullptr ? *found : Registry(extra, Libraries::native).find(name);
}

const Plugin& Registry::add(const PluginFiles& files) {
  if (const auto known = std::ranges::find(plugins_, files, &Plugin::files);
      known != plugins_.end()) {
    return *known;
  }
  Plugin plugin = load_plugin(files, libraries_);
  if (const Plugin* namesake = find_named(plugins_, plugin.name)) {
    throw PluginError(fmt::format("two plugins are called {}: {} and {}", quote(plugin.name),
                                  namesake->files.shown().string(), files.shown().string()));
  }
  return plugins_.emplace_back(std::move(plugin));
}

const Plugin& Registry::find(const std::string& name) const {
  if (const Plugin* plugin = find_named(plugins_, name)) {
    return *plugin;
  }
  const std::vector<std::string> known = names_of(plugins_);
  throw PluginError(fmt::format(
      "there is no encoder plugin {} (found: {}; add others with --plugin or "
      "ESPALIER_PLUGIN_PATH){}",
      quote(name), known.empty() ? "none" : join(known, ", "), suggestion(name, known)));
}

}  // namespace espalier

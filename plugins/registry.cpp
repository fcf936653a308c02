#include "plugins/registry.h"

#include <cstdlib>
#include <format>
#include <set>

#include "espalier/ontology.h"
#include "io/quoting.h"
#include "io/strings.h"
#include "io/suggestions.h"
#include "plugins/installation.h"

namespace espalier {

Registry::Registry(const std::vector<std::filesystem::path>& extra) {
  add_folder(library_folder() / "espalier" / "plugins");
  if (const char* folders = std::getenv("ESPALIER_PLUGIN_PATH")) {
    for (const std::string_view folder : split(folders, ':')) {
      add_folder(folder);
    }
  }
  for (const std::filesystem::path& path : extra) {
    add(path);
  }
}

Registry Registry::of_one(const std::filesystem::path& library) {
  Registry registry(Empty{});
  registry.add(library);
  return registry;
}

void Registry::add_folder(const std::filesystem::path& folder) {
  if (!std::filesystem::is_directory(folder)) {
    return;
  }
  const std::set<std::filesystem::path> in_order(std::filesystem::directory_iterator(folder), {});
  for (const std::filesystem::path& path : in_order) {
    if (path.extension() == ".so") {
      add(path);
    }
  }
}

const Plugin& Registry::add(const std::filesystem::path& path) {
  Plugin plugin = load_plugin(path);
  const Plugin* namesake = find_named(plugins_, plugin.name);
  if (namesake == nullptr) {
    return plugins_.emplace_back(std::move(plugin));
  }
  if (namesake->path != plugin.path) {
    throw PluginError(std::format("two plugins are called {}: {} and {}", quote(plugin.name),
                                  namesake->path.string(), plugin.path.string()));
  }
  return *namesake;
}

const Plugin& Registry::find(const std::string& name) const {
  if (const Plugin* plugin = find_named(plugins_, name)) {
    return *plugin;
  }
  const std::vector<std::string> known = names_of(plugins_);
  throw PluginError(std::format(
      "there is no encoder plugin {} (found: {}; add others with --plugin or "
      "ESPALIER_PLUGIN_PATH){}",
      quote(name), known.empty() ? "none" : join(known, ", "), suggestion(name, known)));
}

}  // namespace espalier

#pragma once

#include <yaml-cpp/yaml.h>
#include <string>
#include <vector>

namespace espalier {

/// The one document in `text`. Throws Error, with `source` and the line, if that is not YAML, has
/// several documents, or is past a limit once its aliases are expanded.
YAML::Node load_yaml(const std::string& text, const std::string& source);

/// The same for a text that may have several.
std::vector<YAML::Node> load_yaml_documents(const std::string& text, const std::string& source);

}  // namespace espalier

#pragma once

#include <filesystem>
#include <vector>

namespace espalier {

/// False also if it cannot be looked at, since opening it will say why.
bool is_folder(const std::filesystem::path& path);

bool has_json_name(const std::filesystem::path& file);
bool has_yaml_name(const std::filesystem::path& file);

/// At any depth, sorted, and without what is hidden. Throws Error.
std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder,
                                            bool (*wanted)(const std::filesystem::path&));

}  // namespace espalier

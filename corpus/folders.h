#pragma once

#include <filesystem>
#include <optional>
#include <vector>

namespace espalier {

/// False also if it cannot be looked at, since opening it will say why.
bool is_folder(const std::filesystem::path& path);

bool has_json_name(const std::filesystem::path& file);
bool has_yaml_name(const std::filesystem::path& file);

/// The one thing in `folder` that is not hidden, if there is only one and that is a folder.
std::optional<std::filesystem::path> only_folder_in(const std::filesystem::path& folder);

/// At any depth, sorted, and without what is hidden. Throws Error.
std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder,
                                            bool (*wanted)(const std::filesystem::path&));

}  // namespace espalier

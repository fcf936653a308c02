#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "corpus/formats.h"

// Which files a path stands for.
namespace espalier {

struct Source {
  /// A file, or the folder of a format that is read a folder at a time.
  std::filesystem::path path;
  std::optional<DataFormat> format;
  bool is_folder = false;
  /// As its name, or the folders above it, say.
  std::optional<Split> split = std::nullopt;
};

/// `corpus` hears of the files that are left out. Throws Error for a folder that has no data, or
/// has several kinds and no `format`.
std::vector<Source> sources_in(const std::filesystem::path& path, std::optional<DataFormat> format,
                               Corpus& corpus);

/// Every file that reading `path` might open, in any format.
std::vector<std::filesystem::path> files_behind(const std::filesystem::path& path);

}  // namespace espalier

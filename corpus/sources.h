#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "io/lines.h"
#include "records/record.h"

// Which files a path stands for, and what format each is in.
namespace espalier {

enum class DataFormat {
  records,
  topv2,
  mac_slu,
  massive,
  mivs,
  clinc,
  bio,
  conll,
  table,
  rasa,
  snips,
  hassil,
  inline_rows
};

struct Source {
  /// A file, or the folder that holds BIO data in three.
  std::filesystem::path path;
  std::optional<DataFormat> format;
  bool is_folder = false;
  /// As the folders above it say.
  std::optional<Split> split = std::nullopt;
  /// A Rasa project's domain or configuration, beside its `data`.
  bool is_settings = false;
};

/// Throws Error for a folder that has no data, or has several kinds and no `format`.
std::vector<Source> sources_in(const std::filesystem::path& path, std::optional<DataFormat> format);

/// Those in a Rasa project's `data` that may be in its JSON or Markdown formats.
std::vector<std::filesystem::path> older_rasa_files(const std::filesystem::path& folder);

/// Every file that reading `path` might open, in any format.
std::vector<std::filesystem::path> files_behind(const std::filesystem::path& path);

/// By the start of what is unread. Throws Error if that fits two formats. If the user `has_columns`
/// to name, whatever is not JSON is a table.
DataFormat format_of(LineReader& lines, bool has_columns = false);

}  // namespace espalier

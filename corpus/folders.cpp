#include "corpus/folders.h"

#include <fmt/format.h>
#include <algorithm>

#include "espalier/error.h"

namespace espalier {

namespace {

namespace fs = std::filesystem;

bool is_hidden(const fs::path& path) {
  return path.filename().string().starts_with('.') || path.filename() == "__MACOSX";
}

}  // namespace

bool is_folder(const fs::path& path) {
  std::error_code unreadable;
  return fs::is_directory(path, unreadable);
}

bool has_json_name(const fs::path& file) {
  return file.extension() == ".json" || file.extension() == ".jsonl";
}

bool has_yaml_name(const fs::path& file) {
  return file.extension() == ".yml" || file.extension() == ".yaml";
}

std::optional<fs::path> only_folder_in(const fs::path& folder) {
  std::error_code unreadable;
  std::vector<fs::path> entries(fs::directory_iterator(folder, unreadable), {});
  std::erase_if(entries, is_hidden);
  return entries.size() == 1 && is_folder(entries[0]) ? std::optional(entries[0]) : std::nullopt;
}

std::vector<fs::path> files_in(const fs::path& folder, bool (*wanted)(const fs::path&)) try {
  std::vector<fs::path> files;
  for (fs::recursive_directory_iterator
           entry(folder, fs::directory_options::follow_directory_symlink),
       end;
       entry != end; ++entry) {
    if (is_hidden(entry->path())) {
      entry.disable_recursion_pending();
    } else if (!entry->is_directory() && wanted(entry->path())) {
      files.push_back(entry->path());
    }
  }
  std::ranges::sort(files);
  return files;
} catch (const fs::filesystem_error& error) {
  throw Error(fmt::format("cannot read all of {}: {}", folder.string(), error.code().message()));
}

}  // namespace espalier

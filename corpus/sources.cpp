#include "corpus/sources.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "corpus/formats/bio.h"
#include "corpus/formats/clinc.h"
#include "corpus/formats/conll.h"
#include "corpus/formats/hassil.h"
#include "corpus/formats/inline_rows.h"
#include "corpus/formats/intent_table.h"
#include "io/json_rows.h"
#include "io/unicode.h"
#include "records/record_json.h"

namespace espalier {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

bool is_folder(const fs::path& path) {
  std::error_code unreadable;  // Opening it will say why.
  return fs::is_directory(path, unreadable);
}

bool is_yaml(const fs::path& path) {
  return path.extension() == ".yml" || path.extension() == ".yaml";
}

bool is_json_data(const fs::path& path) {
  return (path.extension() == ".json" || path.extension() == ".jsonl") &&
         path.filename() != "ontology.json";
}

/// At any depth, sorted, and without what is hidden.
Paths files_in(const fs::path& folder, bool (*wanted)(const fs::path&)) try {
  Paths files;
  for (fs::recursive_directory_iterator
           entry(folder, fs::directory_options::follow_directory_symlink),
       end;
       entry != end; ++entry) {
    if (entry->path().filename().string().starts_with('.')) {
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

/// A project keeps its training data in `data`, beside its tests and its settings.
Paths rasa_files(const fs::path& folder) {
  return files_in(is_folder(folder / "data") ? folder / "data" : folder, is_yaml);
}

/// Those that stand beside a project's `data`. Without that, `rasa_files` has them already.
Paths rasa_settings(const fs::path& folder) {
  if (!is_folder(folder / "data")) {
    return {};
  }
  Paths files = is_folder(folder / "domain") ? files_in(folder / "domain", is_yaml) : Paths();
  for (const char* name : {"config.yml", "config.yaml", "domain.yml", "domain.yaml"}) {
    if (std::error_code unreadable; is_regular_file(folder / name, unreadable)) {
      files.push_back(folder / name);
    }
  }
  return files;
}

DataFormat format_of_folder(const fs::path& folder) {
  if (exists(folder / bio_files[0])) {
    return DataFormat::bio;
  }
  const bool has_yaml = !rasa_files(folder).empty();
  if (has_yaml && (exists(folder / "domain.yml") || exists(folder / "config.yml"))) {
    return DataFormat::rasa;
  }
  if (has_yaml && !files_in(folder, is_json_data).empty()) {
    throw Error(
        folder.string() +
        " has both YAML and JSON files; say which to read with --input-format rasa or mivs");
  }
  return has_yaml ? DataFormat::rasa : DataFormat::mivs;
}

DataFormat format_of_json(std::string_view head, const std::string& source) {
  const auto has_key = [&](const char* key) { return mentions_key(head, key); };
  if (looks_like_clinc(head)) {
    return DataFormat::clinc;
  }
  if (has_key("annot_utt") && has_key("semantics")) {
    throw Error(
        source +
        R"( has both "semantics" and "annot_utt"; say which to read with --input-format records or massive)");
  }
  if (has_key("semantics")) {
    return has_key("query") && !has_key("input") ? DataFormat::mac_slu : DataFormat::records;
  }
  if (has_key("annot_utt")) {
    return DataFormat::massive;
  }
  const bool snips =
      has_key("utterances") || has_key("automatically_extensible") || has_key("synonyms");
  return snips ? DataFormat::snips : DataFormat::records;
}

}  // namespace

std::vector<Source> sources_in(const fs::path& path, std::optional<DataFormat> format) {
  if (path.filename() == bio_files[0] && format.value_or(DataFormat::bio) == DataFormat::bio) {
    return {{path.parent_path(), DataFormat::bio, true}};
  }
  if (!is_folder(path)) {
    return {{path, !format && path.extension() == ".rows" ? DataFormat::inline_rows : format}};
  }
  const DataFormat kind = format ? *format : format_of_folder(path);
  if (kind == DataFormat::bio) {
    return {{path, kind, true}};
  }
  std::vector<Source> sources;
  if (kind == DataFormat::rasa || (kind == DataFormat::hassil && !rasa_files(path).empty())) {
    // Without a format, each file shows whether it is Rasa's or hassil's.
    for (const fs::path& file : rasa_files(path)) {
      sources.push_back({file, format});
    }
  } else {
    for (const fs::path& file : files_in(path, is_json_data)) {
      sources.push_back({file, format, false,
                         split_named(file.lexically_relative(path).begin()->stem().string())});
    }
  }
  if (sources.empty()) {
    throw Error(path.string() +
                " has no seq.in, no YAML and no JSON; name any other files themselves");
  }
  for (const fs::path& file : kind == DataFormat::rasa ? rasa_settings(path) : Paths()) {
    sources.push_back({.path = file, .format = kind, .is_settings = true});
  }
  return sources;
}

Paths older_rasa_files(const fs::path& folder) {
  const auto is_older = [](const fs::path& file) {
    return is_json_data(file) || file.extension() == ".md";
  };
  return is_folder(folder / "data") ? files_in(folder / "data", is_older) : Paths();
}

Paths files_behind(const fs::path& path) {
  if (!is_folder(path) && path.filename() != bio_files[0]) {
    return {path};
  }
  const fs::path folder = is_folder(path) ? path : path.parent_path();
  Paths files =
      is_folder(path)
          ? files_in(path, [](const fs::path& file) { return is_yaml(file) || is_json_data(file); })
          : Paths();
  for (const char* name : bio_files) {
    files.push_back(folder / name);
  }
  return files;
}

DataFormat format_of(LineReader& lines, bool has_columns) {
  static const RE2 yaml_key(R"((?m)^(nlu|version)\s*:)");
  std::string_view head = lines.peek();
  head.remove_prefix(skip_white_space(head, 0));
  const std::string_view first_line = head.substr(0, head.find_first_of("\r\n"));
  const bool is_json = head.starts_with('{') || head.starts_with('[');
  if (looks_like_hassil(head) && !is_tagged_word(first_line)) {
    return DataFormat::hassil;
  }
  if (is_yaml(lines.name())) {
    return DataFormat::rasa;
  }
  if (is_tagged_word(first_line)) {
    return DataFormat::bio;
  }
  if (is_json) {
    return format_of_json(head, lines.name());
  }
  if (RE2::PartialMatch(head, yaml_key)) {
    return DataFormat::rasa;
  }
  if (looks_like_conll(head)) {
    return DataFormat::conll;
  }
  if (has_columns || is_intent_header(first_line) || squeeze(lines.name()).ends_with(".csv")) {
    return DataFormat::table;
  }
  if (looks_like_inline_rows(head)) {
    return DataFormat::inline_rows;
  }
  return first_line.find('\t') == std::string_view::npos ? format_of_json(head, lines.name())
                                                         : DataFormat::topv2;
}

}  // namespace espalier

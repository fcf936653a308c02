#include "corpus/sources.h"

#include <re2/re2.h>

#include "corpus/folders.h"
#include "corpus/formats/bio.h"
#include "corpus/formats/readers.h"
#include "io/json_rows.h"
#include "io/limits.h"
#include "io/unicode.h"
#include "records/record_json.h"

namespace espalier {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;
using Sources = std::vector<Source>;

bool is_json_data(const fs::path& file) {
  return has_json_name(file) && file.filename() != "ontology.json";
}

bool is_text_data(const fs::path& file) {
  return RE2::FullMatch(file.extension().string(), R"(\.(txt|tsv|csv|conll|bio|iob|rows))");
}

bool is_bio_words(const fs::path& file) {
  return file.filename() == bio_files[0];
}

bool is_bio_words_or_tags(const fs::path& file) {
  return is_bio_words(file) || file.filename() == bio_files[1];
}

bool may_be_rasa(const fs::path& file) {
  return has_yaml_name(file) || is_json_data(file) || file.extension() == ".md";
}

/// The split that a name such as `dev`, `Train.txt` or `alarm_eval.tsv` ends with.
std::optional<Split> split_of_name(const fs::path& name) {
  const std::string stem = squeeze(name.stem().string());
  const std::string word = stem.substr(stem.find_last_of("_.-") + 1);
  return word == "val" || word == "eval" ? Split::dev : split_named(word);
}

/// Of the first folder or file on the way from `folder` to `path` that names one.
std::optional<Split> split_within(const fs::path& folder, const fs::path& path) {
  for (const fs::path& name : path.lexically_relative(folder)) {
    if (const std::optional<Split> split = split_of_name(name)) {
      return split;
    }
  }
  return std::nullopt;
}

bool is_rasa_project(const fs::path& folder) {
  return exists(folder / "domain.yml") || exists(folder / "config.yml");
}

/// The format of a Markdown or JSON file among Rasa's data, if it has examples. One that may have
/// some, but cannot be read, gets a warning.
std::optional<DataFormat> format_beside_yaml(const fs::path& file, Corpus& corpus) try {
  static const RE2 story_or_response(R"((?m)^\s*\*.*[\r\n]+\s+- |^\s*- (utter|action)_)");
  if (squeeze(file.stem().string()) == "readme") {
    return std::nullopt;
  }
  LineReader lines(file, Limits::line_bytes);
  if (const std::optional<DataFormat> older = rasa_format_of(lines)) {
    return older;
  }
  if (has_json_name(file) && mentions_key(lines.peek(), "luis_schema_version")) {
    return DataFormat::luis;
  }
  const std::string text = has_json_name(file) ? "" : lines.rest().text;
  if (looks_like_rasa_markdown(text)) {
    return DataFormat::rasa_markdown;
  }
  if (!RE2::PartialMatch(text, story_or_response)) {
    corpus.warn(file.string(), "left out: it is in none of Rasa's formats for examples");
  }
  return std::nullopt;
} catch (const Error& error) {
  corpus.warn(file.string(), std::string("left out: ") + error.what());
  return std::nullopt;
}

/// A Rasa project keeps its training data in `data`, beside its tests and its settings. Without a
/// `format`, each YAML file shows whether it is Rasa's, Snips' or hassil's.
Sources yaml_and_rasa_files(const fs::path& folder, std::optional<DataFormat> format,
                            Corpus& corpus) {
  Sources sources;
  Corpus passed_over;
  for (const fs::path& file :
       files_in(is_folder(folder / "data") ? folder / "data" : folder, may_be_rasa)) {
    const auto own = has_yaml_name(file) ? format : format_beside_yaml(file, passed_over);
    if (has_yaml_name(file) || own) {
      sources.push_back({file, own});
    }
  }
  // If none is Rasa's, the folder is of another kind, and they are not left out.
  if (!sources.empty()) {
    std::ranges::move(passed_over.problems, std::back_inserter(corpus.problems));
  }
  return sources;
}

/// Those that stand beside a project's `data`. Without that folder, they are among its other files.
void add_rasa_settings(const fs::path& folder, Sources& sources) {
  if (!is_folder(folder / "data")) {
    return;
  }
  Paths files = is_folder(folder / "domain") ? files_in(folder / "domain", has_yaml_name) : Paths();
  for (const char* name : {"config.yml", "config.yaml", "domain.yml", "domain.yaml"}) {
    if (std::error_code unreadable; is_regular_file(folder / name, unreadable)) {
      files.push_back(folder / name);
    }
  }
  for (const fs::path& file : files) {
    sources.push_back({file, DataFormat::rasa});
  }
}

/// One that lacks a file is among them, so that reading it will say so.
Sources bio_folders(const fs::path& folder) {
  Sources sources;
  for (const fs::path& file : files_in(folder, is_bio_words_or_tags)) {
    if (std::ranges::count(sources, file.parent_path(), &Source::path) == 0) {
      sources.push_back({file.parent_path(), DataFormat::bio, true, split_within(folder, file)});
    }
  }
  return sources;
}

Sources json_files(const fs::path& folder, std::optional<DataFormat> format, Corpus& corpus) {
  static const RE2 for_transfer("multi_5_10|intent_num");
  if (exists(folder / "skill.json") || is_folder(folder / "skill-package") ||
      is_folder(folder / "interactionModels")) {
    throw Error(folder.string() +
                " is an Alexa skill; name the model of one locale, such as "
                "skill-package/interactionModels/custom/en-US.json");
  }
  Sources sources;
  for (const fs::path& file : files_in(folder, is_json_data)) {
    if (RE2::PartialMatch(file.filename().string(), for_transfer)) {
      corpus.note(file.string(),
                  "left out unless it is named, as MIVS keeps it for its transfer experiment");
    } else {
      sources.push_back({file, format, false, split_within(folder, file)});
    }
  }
  return sources;
}

/// Files such as `train.txt`, or those in a folder such as `train`.
Sources files_of_splits(const fs::path& folder, std::optional<DataFormat> format) {
  Sources sources;
  for (const fs::path& file : files_in(folder, is_text_data)) {
    if (const std::optional<Split> split = split_within(folder, file);
        split && !exists(file.parent_path() / bio_files[0])) {
      sources.push_back({file,
                         !format && file.extension() == ".rows" ? DataFormat::inline_rows : format,
                         false, split});
    }
  }
  return sources;
}

Sources sources_in_folder(const fs::path& folder, std::optional<DataFormat> format,
                          Corpus& corpus) {
  using enum DataFormat;
  const auto may_be = [&](auto... wanted) { return !format || ((format == wanted) || ...); };
  if (may_be(bio) && exists(folder / bio_files[0])) {
    return {{folder, bio, true}};
  }
  if (format == dialogflow || (!format && is_dialogflow_agent(folder))) {
    return {{folder, dialogflow, true}};
  }
  if (Sources sources =
          may_be(rasa, rasa_markdown, rasa_json, snips_yaml, hassil)
              ? yaml_and_rasa_files(folder, may_be(snips_yaml, hassil) ? format : rasa, corpus)
              : Sources();
      !sources.empty()) {
    const auto is_other_json = [&](const fs::path& file) {
      return std::ranges::count(sources, file, &Source::path) == 0;
    };
    if (!format && !is_rasa_project(folder) &&
        std::ranges::any_of(files_in(folder, is_json_data), is_other_json)) {
      throw Error(
          folder.string() +
          " has both YAML and JSON files; say which to read with --input-format rasa or mivs");
    }
    if (may_be(rasa, rasa_markdown, rasa_json)) {
      add_rasa_settings(folder, sources);
    }
    return sources;
  }
  const Sources of_three_files = may_be(bio) ? bio_folders(folder) : Sources();
  Sources sources =
      format == bio || !of_three_files.empty() ? Sources() : json_files(folder, format, corpus);
  sources = sources.empty() ? files_of_splits(folder, format) : sources;
  return sources.empty() ? of_three_files : sources;
}

}  // namespace

Sources sources_in(const fs::path& path, std::optional<DataFormat> format, Corpus& corpus) {
  const fs::path parent = path.has_parent_path() ? path.parent_path() : ".";
  if (is_bio_words(path) && format.value_or(DataFormat::bio) == DataFormat::bio) {
    return {{path.parent_path(), DataFormat::bio, true}};
  }
  if (path.filename() == "agent.json" && is_dialogflow_agent(parent)) {
    return {{parent, DataFormat::dialogflow, true}};
  }
  if (!is_folder(path)) {
    return {{path, !format && path.extension() == ".rows" ? DataFormat::inline_rows : format}};
  }
  // An archive may unpack into a folder of its own.
  const std::optional<fs::path> inner = only_folder_in(path);
  Sources sources =
      sources_in_folder(inner && is_dialogflow_agent(*inner) ? *inner : path, format, corpus);
  if (sources.empty()) {
    throw Error(path.string() +
                " has no seq.in, no YAML, no JSON, and no files named for train, dev or test; name "
                "any other files themselves");
  }
  return sources;
}

Paths files_behind(const fs::path& path) {
  if (is_folder(path)) {
    return files_in(path, [](const fs::path& file) {
      return may_be_rasa(file) ||
             (is_text_data(file) &&
              (split_of_name(file) || split_of_name(file.parent_path().filename()))) ||
             std::ranges::count(bio_files, file.filename()) > 0;
    });
  }
  Paths files = {path};
  for (const char* name : bio_files) {
    files.push_back(is_bio_words(path) ? path.parent_path() / name : path);
  }
  return files;
}

}  // namespace espalier

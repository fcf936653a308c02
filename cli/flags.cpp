#include "cli/flags.h"

#include <malloc.h>
#include <spdlog/spdlog.h>
#include <cmath>
#include <cstdlib>

#include "augment/template_rows.h"
#include "corpus/formats.h"
#include "engine/choices.h"
#include "engine/stream/pipeline.h"
#include "evaluation/expressible.h"
#include "grammar/enforceable.h"
#include "io/limits.h"
#include "kernels/instruction_sets.h"
#include "model/model_info.h"
#include "records/record_json.h"

namespace espalier::cli {

void refuse_non_values(CLI::App& command) {
  for (CLI::Option* option : command.get_options()) {
    if (option->get_type_name() == "FILE" || option->get_type_name() == "DIR") {
      option->check(
          [](const std::string& path) { return path.empty() ? "the path is empty" : ""; });
    } else if (option->get_type_name().starts_with("FLOAT")) {
      option->check([](const std::string& text) {
        return std::isnan(std::strtod(text.c_str(), nullptr)) ? "this is not a number" : "";
      });
    }
  }
}

void add_hardware_flags(CLI::App& command, Device& device, int& threads) {
  add_choice(command, "--device", device, devices,
             "By default auto, which takes a usable GPU for training and for large inputs");
  threads = available_threads();
  command.add_option("--threads", threads, "Threads to use; by default, one for each core")
      ->check(CLI::Range(1, 1024));
}

CLI::Option* add_model_option(CLI::App& command, const std::string& flag,
                              std::filesystem::path& model, const std::string& help) {
  const auto choose = [&model](const std::string& given) { model = model_path(given); };
  return command.add_option_function<std::string>(flag, choose, help)->type_name("FILE");
}

void add_model_flag(CLI::App& command, std::filesystem::path& model) {
  model = Parser::bundled_model();
  add_model_option(command, "--model", model,
                   "A model file, or a bundled one: assistant (English, the default) or car-zh");
}

void add_now_flag(CLI::App& command, std::optional<std::string>& now) {
  command
      .add_option("--now", now,
                  "The moment that times count from, in ISO 8601; by default the clock")
      ->type_name("TIME");
}

void add_row_options_flag(CLI::App& command, bool& row_options) {
  command.add_flag("--row-options,!--no-row-options", row_options,
                   "Whether a row's key `options` has its lists, only, now and so on, as by "
                   "default, or is your own");
}

InputError with_flag_hint(const InputError& error) {
  if (error.code() != invalid_options) {
    return error;
  }
  return {error.code(),
          fmt::format("{} (if that key is your own, add --no-row-options)", error.what())};
}

void add_training_flags(CLI::App& command, TrainingOptions& options) {
  command.add_option("--encoder", options.encoder,
                     "A plugin's name, or a path to its .so; by default birgat");
  auto* preset = command.add_option("--preset", options.preset,
                                    "One of the encoder's presets, such as fast or paper");
  const auto read_with = [&options](const std::filesystem::path& given) {
    options.pretrained = is_directory(given) ? given : model_path(given);
  };
  auto* pretrained =
      command
          .add_option_function<std::string>(
              "--pretrained", read_with,
              "A Hugging Face folder of a model such as MiniLM or XLM-R to start from, or a model "
              "that has one, such as base")
          ->type_name("PATH");
  const auto start_from = [=, &options](const std::string& given) {
    options.init = given == "none" ? std::filesystem::path() : model_path(given);
    options.may_use_base = false;
    for (const CLI::Option* flag : {preset, pretrained}) {
      if (flag->count() > 0 && given != "none") {
        throw CLI::ExcludesError(flag->get_name(), "--init");
      }
    }
  };
  command
      .add_option_function<std::string>(
          "--init", start_from,
          "Fine-tune this model, adding the intents, slots and words that it lacks; by default "
          "base for little English data, and `none` starts from scratch")
      ->type_name("FILE");
  command.add_flag(
      "!--no-recipe", options.uses_recipe,
      "Keep to the defaults and the preset, rather than choose a start and settings by the data");
  command.add_option("--set", options.settings, "Change an option; `espalier plugins` lists them")
      ->type_name("NAME=VALUE");
  auto* epochs = command
                     .add_option("--epochs", options.epochs,
                                 "Passes over the data; by default 10, or more for little data")
                     ->check(CLI::Range(1, 100000));
  command.add_option("--minutes", options.minutes, "A time budget instead")
      ->check(CLI::Range(0.01, 1e6))
      ->excludes(epochs);
  command.add_option("--seed", options.seed, "Settles every random choice")->capture_default_str();
}

void keep_freed_memory() {
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 1 << 30);
}

void ParserFlags::declare(CLI::App& command) {
  add_model_flag(command, model);
  command.add_option("--beam", options.beam, "The beam's width; 1 is greedy")
      ->check(CLI::Range(1, Limits::beam))
      ->capture_default_str();
  command
      .add_option("--prune", options.prune,
                  "Drop a hypothesis less likely than this share of the best; 0 keeps all")
      ->check(CLI::Range(0.0, 1.0))
      ->capture_default_str();
  command.add_flag("!--no-early-exit", options.early_exit,
                   "Search every request, even one whose first draft is sure");
  command.add_option("--only", options.only, "Allow only these domains and intents")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("DOMAIN[.INTENT],...");
  command
      .add_option("--ontology", ontology, "A part of the model's ontology, perhaps with new lists")
      ->type_name("FILE");
  command
      .add_option("--min-confidence", options.min_confidence,
                  "Reject frames less likely than this; by default 0, or 0.05 if narrowed")
      ->check(CLI::Range(0.0, 1.0));
  add_now_flag(command, options.now);
  command.add_option("--max-steps", options.max_steps, "Close a frame after this many actions")
      ->check(CLI::Range(1, Limits::steps))
      ->capture_default_str();
  command
      .add_option("--max-intents", options.max_intents, "Keep only a frame's first so many intents")
      ->check(CLI::Range(1, Limits::intents_per_frame))
      ->capture_default_str();
  add_choice<Backend, Backend>(command, "--backend", options.backend,
                               {{"tuned", Backend::tuned}, {"tensor", Backend::tensor}},
                               "The fast one, which is the default, or the reference");
  add_choice(
      command, "--precision", options.precision, precisions,
      "What products are computed in; by default the fastest for this CPU, or fp32 on a GPU");
  add_hardware_flags(command, options.device, threads);
}

ParserOptions ParserFlags::all_options(const Invocation& invocation) const {
  ParserOptions all = options;
  all.plugins = invocation.plugins;
  spdlog::debug("the CPU runs the {} kernels, in {} by default", cpu::instruction_set(),
                cpu::fastest_precision() == Precision::int8 ? "int8" : "fp32");
  if (!ontology.empty()) {
    all.ontology = load_ontology(ontology);
  }
  return all;
}

void DataFlags::declare(CLI::App& command, const std::string& flag) {
  command.add_option(flag, files, "Labelled data: files or folders, in any of the formats below")
      ->required()
      ->type_name("FILE");
  std::map<std::string, DataFormat> formats;
  for (const FormatEntry& entry : data_formats()) {
    formats.emplace(entry.name, entry.format);
  }
  add_choice(command, "--input-format", format, formats,
             "By default, the start of each file tells");
  command
      .add_option("--text-column", columns.text,
                  "The column of a table that has the utterance; by default text, or the like")
      ->type_name("NAME");
  command
      .add_option("--intent-column", columns.intent,
                  "The one that has its intent; by default intent, category or label")
      ->type_name("NAME");
  const std::map<std::string, std::optional<Split>> splits = {
      {"train", Split::train}, {"dev", Split::dev}, {"test", Split::test}, {"all", std::nullopt}};
  add_choice(command, "--split", split, splits,
             std::string("The rows to take from data that has several splits; by default, ") +
                 (split ? name_of(*split) : "all"));
}

Corpus DataFlags::read(Report& report) const {
  Corpus corpus = read_corpus(files, format, split, columns);
  report.add(corpus.problems);
  return corpus;
}

std::vector<Record> DataFlags::read_rows(Report& report, int rows_each) const {
  Corpus corpus = read(report);
  if (const Ontology& templates = corpus.entities.templates; !templates.domains.empty()) {
    const Validator validator(templates, EmptyLists::allowed);
    const TemplateSampler sampler(templates, Phrases(templates.language), corpus.records);
    std::mt19937_64 random(rows_each);
    for (Record& row : sampler.sample(rows_each, random)) {
      resolve_synonyms(row, validator);
      row.source = RowSource::data;
      corpus.records.push_back(std::move(row));
    }
  }
  return std::move(corpus.records);
}

void OntologyFlags::declare(CLI::App& command, const std::string& flag) {
  CLI::Option* option = command.add_option(flag, file, "An .onto file")->type_name("FILE");
  add_model_option(command, "--model", model,
                   "Use this model's ontology; with neither, the bundled model's")
      ->excludes(option);
}

Ontology OntologyFlags::load() const {
  return file.empty()
             ? ModelInfo::read(TensorFile::load(model.empty() ? Parser::bundled_model() : model))
                   .ontology
             : load_ontology(file);
}

Ontology load_ontology(const std::filesystem::path& path) {
  Ontology ontology = Ontology::load(path);
  try {
    check_enforceable(ontology);
  } catch (const OntologyError& error) {
    throw OntologyError(path.string() + ": " + error.what());
  }
  return ontology;
}

std::vector<InputRow> rows_for(const std::vector<std::string>& texts) {
  std::vector<InputRow> rows;
  rows.reserve(texts.size());
  for (const std::string& text : texts) {
    rows.push_back({{text}, "--text", rows.size() + 1});
  }
  return rows;
}

void protect_inputs(const std::filesystem::path& output, const Paths& inputs) {
  const std::filesystem::path target = output == "-" ? "/dev/stdout" : output;
  std::error_code missing;
  if (!is_regular_file(target, missing)) {
    return;
  }
  for (const std::filesystem::path& input : inputs) {
    for (const std::filesystem::path& file : files_behind(input == "-" ? "/dev/stdin" : input)) {
      if (equivalent(target, file, missing)) {
        throw Error("will not write to " + file.string() + ", which is also an input");
      }
    }
  }
}

void add_nested_option(CLI::App& command, Nested& nested) {
  static const std::map<std::string, Nested> ways = {
      {"keep", Nested::keep}, {"siblings", Nested::siblings}, {"drop", Nested::drop}};
  command
      .add_option_function<std::string>(
          "--nested", [&nested](const std::string& way) { nested = ways.at(way); },
          "Whether an intent that a slot holds stays there, follows its parent, or is left out")
      ->check(CLI::IsMember({"keep", "siblings", "drop"}))
      ->default_str("keep");
}

}  // namespace espalier::cli

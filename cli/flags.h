#pragma once

#include <CLI/CLI.hpp>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cli/commands.h"
#include "corpus/reader.h"
#include "engine/stream/input_rows.h"
#include "espalier/parser.h"
#include "evaluation/nesting.h"
#include "training/trainer.h"

// Flags that several commands have.
namespace espalier::cli {

using Paths = std::vector<std::filesystem::path>;

/// Makes every flag of `command` refuse an empty path, as from an unset variable, and NaN.
void refuse_non_values(CLI::App& command);

/// Adds a command that calls `run` with the flags that `declare` bound, once they are read.
template <typename Flags>
void add_command(CLI::App& app, Invocation& invocation, const std::string& name,
                 const std::string& help, const std::string& example,
                 void (*declare)(CLI::App&, Flags&), void (*run)(const Flags&, Invocation&)) {
  const auto flags = std::make_shared<Flags>();
  CLI::App* command = app.add_subcommand(name, help)->footer("Example:\n  espalier " + example);
  declare(*command, *flags);
  refuse_non_values(*command);
  command->callback([flags, run, &invocation] { run(*flags, invocation); });
}

/// A flag that takes one of the names in `choices`.
template <typename Target, typename Choice>
CLI::Option* add_choice(CLI::App& command, const std::string& flag, Target& target,
                        const std::map<std::string, Choice>& choices, const std::string& help) {
  const auto choose = [&target, choices](const std::string& name) { target = choices.at(name); };
  const CLI::IsMember is_choice(choices);
  return command.add_option_function<std::string>(flag, choose, help)
      ->check(is_choice)
      ->option_text(is_choice.get_description());
}

/// A flag that takes a model's file, or else the name of a bundled one.
CLI::Option* add_model_option(CLI::App& command, const std::string& flag,
                              std::filesystem::path& model, const std::string& help);

/// --model, which starts as the bundled model.
void add_model_flag(CLI::App& command, std::filesystem::path& model);

void add_now_flag(CLI::App& command, std::optional<std::string>& now);

/// --row-options and --no-row-options.
void add_row_options_flag(CLI::App& command, bool& row_options);

/// `error`, which also names that flag if it is about a row's options.
InputError with_flag_hint(const InputError& error);

/// --device and --threads.
void add_hardware_flags(CLI::App& command, Device& device, int& threads);

/// The flags that say how to train, whatever the data: the start, the settings, the budget and the
/// seed. `train` has them, and so has `eval` for its folds.
void add_training_flags(CLI::App& command, TrainingOptions& options);

/// Has the C library keep the memory that each step frees, since the next will need it. Getting it
/// back from the kernel costs a tenth of training's time.
void keep_freed_memory();

/// What it takes to load a Parser.
struct ParserFlags {
  std::filesystem::path model;
  std::filesystem::path ontology;
  ParserOptions options;
  int threads = 1;

  void declare(CLI::App& command);
  /// `options`, with the plugins and the ontology that the command line names.
  ParserOptions all_options(const Invocation& invocation) const;
};

/// Files of labelled data.
struct DataFlags {
  Paths files;
  std::optional<DataFormat> format;
  /// The one to read where a path has several, or else all.
  std::optional<Split> split;
  Columns columns;

  /// `flag` is the name that takes the files. What `split` holds now is its default.
  void declare(CLI::App& command, const std::string& flag = "files");
  Corpus read(Report& report) const;
  /// The records, and then `rows_each` drawn from each of the data's templates.
  std::vector<Record> read_rows(Report& report, int rows_each = default_rows_each) const;

  static constexpr int default_rows_each = 5;
};

/// Reads an `.onto` file and checks that a grammar can enforce it. Any error names the file.
Ontology load_ontology(const std::filesystem::path& path);

/// --model or an `.onto` file, of which only the ontology is wanted.
struct OntologyFlags {
  std::filesystem::path file;
  std::filesystem::path model;

  /// `flag` is the name that takes the file.
  void declare(CLI::App& command, const std::string& flag);
  Ontology load() const;
};

/// For the values of --text.
std::vector<InputRow> rows_for(const std::vector<std::string>& texts);

/// Throws Error if writing `output`, which may be `-`, would change one of `inputs`.
void protect_inputs(const std::filesystem::path& output, const Paths& inputs);

/// Declares `--nested`.
void add_nested_option(CLI::App& command, Nested& nested);

}  // namespace espalier::cli

#include <fmt/format.h>
#include <spdlog/spdlog.h>
#include <unistd.h>
#include <csignal>
#include <indicators/progress_bar.hpp>
#include <iostream>

#include "cli/flags.h"
#include "io/file.h"
#include "ontology/narrow.h"
#include "records/record_json.h"
#include "training/entry_points.h"

namespace espalier::cli {
namespace {

struct TrainFlags {
  DataFlags train{.split = Split::train};
  Paths dev;
  Paths unlabelled;
  std::filesystem::path ontology;
  Device device = Device::automatic;
  TrainingOptions options;
  std::optional<double> compose;
  std::size_t preview = 0;
};

/// The flags for the rows that training generates.
void declare_synthetic_rows(CLI::App& command, TrainFlags& flags) {
  command
      .add_option("--compose", flags.compose,
                  "Joined, multi-intent rows to add for each real one; mostly 0.3 by default")
      ->check(CLI::Range(0.0, 10.0));
  command
      .add_option("--phrases", flags.options.phrases,
                  "Rules that replace or add to the built-in connectives, negations and the like")
      ->type_name("FILE");
  command
      .add_option("--preview", flags.preview,
                  "Print this many of the rows that training would make, and do not train")
      ->check(CLI::Range(1, 10'000'000));
}

void declare_teacher(CLI::App& command, TrainFlags& flags) {
  auto* unlabelled =
      command
          .add_option("--unlabelled", flags.unlabelled,
                      "Utterances for --teacher to label, in any form that `parse` reads")
          ->type_name("FILE");
  add_model_option(command, "--teacher", flags.options.teacher,
                   "Also learn from this model's parses of --unlabelled")
      ->needs(unlabelled);
  unlabelled->needs("--teacher");
}

void declare_train(CLI::App& command, TrainFlags& flags) {
  TrainingOptions& options = flags.options;
  flags.train.declare(command, "--train");
  command.get_option("--train")->required(false);
  command.add_option("--out", options.out, "The model file to write")->type_name("FILE");
  command
      .add_option("--dev", flags.dev,
                  "Labelled data to choose the weights and calibrate confidence by")
      ->type_name("FILE");
  command
      .add_option("--ontology", flags.ontology,
                  "By default, induced from --train; its templates are trained on too")
      ->type_name("FILE");
  add_training_flags(command, options);
  declare_teacher(command, flags);
  declare_synthetic_rows(command, flags);
  command.add_flag("--resume", options.resume, "Go on from the checkpoint beside --out");
  command
      .add_option("--checkpoint-seconds", options.checkpoint_seconds,
                  "How often to write that checkpoint")
      ->check(CLI::Range(0.0, 1e6))
      ->capture_default_str();
  add_hardware_flags(command, flags.device, options.threads);
}

volatile std::sig_atomic_t stop_signal = 0;

/// While `held`, the first Ctrl-C or SIGTERM only asks training to stop. A signal that the caller
/// has us ignore stays ignored.
void hold_signals(bool held) {
  struct sigaction action = {};
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  action.sa_handler = held ? +[](int number) { stop_signal = number; } : SIG_DFL;
  for (const int number : {SIGINT, SIGTERM}) {
    if (struct sigaction before = {};
        sigaction(number, nullptr, &before) == 0 && before.sa_handler != SIG_IGN) {
      sigaction(number, &action, nullptr);
    }
  }
}

/// Logs the messages, under which a terminal also gets a progress bar.
class Display final : public TrainingObserver {
 public:
  explicit Display(Report& report) : report_(report) {}
  ~Display() override { erase_bar(); }

  void on_problems(const std::vector<Problem>& problems) override { report_.add(problems); }

  void on_step(const Progress& progress) override {
    // Before the first step there is nothing to save, and after the last no step to stop at.
    if (const bool stepping = progress.spent < 1; stepping != holds_signals_) {
      hold_signals(holds_signals_ = stepping);
    }
    if (shows_bar_ && progress.spent < 1) {
      bar_.set_option(indicators::option::PostfixText{
          fmt::format("epoch {}, loss {:.3f}", progress.epoch, progress.loss)});
      bar_.set_progress(static_cast<std::size_t>(100 * progress.spent));
    }
  }

  void on_message(const std::string& message) override {
    erase_bar();
    spdlog::info("{}", message);
  }

  bool wants_to_stop() override { return stop_signal != 0; }

 private:
  void erase_bar() const { std::cerr << (shows_bar_ ? "\r\033[K" : ""); }

  Report& report_;
  bool holds_signals_ = false;
  bool shows_bar_ = isatty(STDERR_FILENO) != 0 && spdlog::should_log(spdlog::level::info);
  indicators::ProgressBar bar_{
      indicators::option::BarWidth{24}, indicators::option::ShowPercentage{true},
      indicators::option::ShowRemainingTime{true}, indicators::option::Stream{std::cerr}};
};

Paths inputs_of(const TrainFlags& flags, const Invocation& invocation) {
  Paths inputs = {flags.ontology, flags.options.init, flags.options.teacher,
                  flags.options.pretrained, Parser::bundled_model("base")};
  for (const Paths& more : {flags.train.files, flags.dev, flags.unlabelled, flags.options.phrases,
                            invocation.plugins}) {
    inputs.insert(inputs.end(), more.begin(), more.end());
  }
  if (flags.options.encoder.ends_with(".so")) {
    inputs.emplace_back(flags.options.encoder);
  }
  for (const char* name : {"config.json", "merges.txt", "model.safetensors", "tokenizer.json",
                           "tokenizer_config.json", "vocab.json", "vocab.txt"}) {
    if (!flags.options.pretrained.empty()) {
      inputs.push_back(flags.options.pretrained / name);
    }
  }
  return inputs;
}

std::vector<Record> read_utterances(const Paths& files, Report& report) {
  std::vector<Record> rows;
  InputReader reader(files, {});
  for (std::vector<InputRow> some; !(some = reader.next(1024)).empty();) {
    for (InputRow& row : some) {
      auto& [text, options] = row.request;
      if (row.error) {
        report.add(
            {Problem::Severity::error, row.place(), std::string("left out: ") + row.error->what()});
      } else {
        rows.push_back({.input = std::move(text),
                        .place = row.place(),
                        .lists = std::move(options.lists),
                        .only = std::move(options.only)});
      }
    }
  }
  return rows;
}

void run_train(const TrainFlags& flags, Invocation& invocation) {
  const bool has_rows = !flags.train.files.empty() || !flags.unlabelled.empty();
  if (!has_rows && flags.ontology.empty()) {
    throw Error("--train is required, unless there is a --teacher or --ontology has templates");
  }
  if (flags.options.out.empty() && flags.preview == 0) {
    throw Error("--out is required");
  }
  keep_freed_memory();
  const auto& training = from_torch_library<TorchTraining>("training");
  TrainingOptions options = flags.options;
  protect_inputs(options.out, inputs_of(flags, invocation));
  protect_inputs(checkpoint_of(options.out), inputs_of(flags, invocation));
  options.plugins = invocation.plugins;
  if (flags.compose) {
    options.settings.push_back(fmt::format("compose={}", *flags.compose));
  }
  options.accelerator = cuda::accelerator_for(flags.device);
  if (flags.device != Device::cpu) {
    const auto& [accelerator, description] = cuda::gpu();
    log_device(accelerator != nullptr ? "training on the " + description
                                      : "training on the CPU, and not a GPU: " + description);
  }
  if (!flags.ontology.empty()) {
    options.ontology = load_ontology(flags.ontology);
  }
  if (!has_rows && options.ontology && !has_templates(*options.ontology)) {
    throw Error("--train is required, since " + flags.ontology.string() + " has no templates");
  }
  Corpus corpus = flags.train.read(invocation.report);
  options.entities = std::move(corpus.entities);
  options.unlabelled = read_utterances(flags.unlabelled, invocation.report);
  const DataFlags dev{flags.dev, flags.train.format, Split::dev, flags.train.columns};
  Display display(invocation.report);
  if (flags.preview > 0) {
    OutputFile out("-");
    for (const Record& row : training.preview(corpus.records, options, flags.preview, display)) {
      out.write(print_json(write_record(row)) + '\n');
    }
    return;
  }
  training.train(corpus.records, dev.read_rows(invocation.report), options, display);
  if (stop_signal != 0) {
    std::raise(stop_signal);  // So that a shell's loop around us stops too.
  }
}

}  // namespace

void add_train(CLI::App& app, Invocation& invocation) {
  add_command(app, invocation, "train", "Train a model",
              "train --train examples/car/train.jsonl --dev examples/car/dev.jsonl \\\n"
              "    --ontology examples/car/car.onto --out car.safetensors",
              declare_train, run_train);
}

}  // namespace espalier::cli

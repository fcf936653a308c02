#include <fmt/format.h>
#include <malloc.h>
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
  std::filesystem::path ontology;
  Device device = Device::automatic;
  TrainingOptions options;
  std::size_t preview = 0;
};

/// The flags for the rows that training makes.
void declare_made_rows(CLI::App& command, TrainFlags& flags) {
  command
      .add_option("--compose", flags.options.compose,
                  "Joined, multi-intent rows to add for each real one")
      ->check(CLI::Range(0.0, 10.0))
      ->capture_default_str();
  command
      .add_option("--phrases", flags.options.phrases,
                  "Rules that replace or add to the built-in connectives, negations and the like")
      ->type_name("FILE");
  command
      .add_option("--preview", flags.preview,
                  "Print this many of the rows that training would make, and do not train")
      ->check(CLI::Range(1, 10'000'000));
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
  auto* encoder =
      command.add_option("--encoder", options.encoder, "A plugin's name, or a path to its .so")
          ->capture_default_str();
  auto* preset = command.add_option("--preset", options.preset,
                                    "One of the encoder's presets, such as fast or paper");
  auto* pretrained =
      command
          .add_option("--pretrained", options.pretrained,
                      "A Hugging Face folder of BERT, ELECTRA, MiniLM or RoBERTa to start from")
          ->type_name("DIR");
  add_model_option(command, "--init", options.init,
                   "Fine-tune this model, adding the intents, slots and words that it lacks")
      ->excludes(encoder, preset, pretrained);
  command.add_option("--set", options.settings, "Change an option; `espalier plugins` lists them")
      ->type_name("NAME=VALUE");
  declare_made_rows(command, flags);
  auto* epochs = command
                     .add_option("--epochs", options.epochs,
                                 "Passes over the data; by default 10, or more for little data")
                     ->check(CLI::Range(1, 100000));
  command.add_option("--minutes", options.minutes, "A time budget instead")
      ->check(CLI::Range(0.01, 1e6))
      ->excludes(epochs);
  command.add_option("--seed", options.seed, "Settles every random choice")->capture_default_str();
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
  Paths inputs = {flags.ontology, flags.options.init};
  for (const Paths& more :
       {flags.train.files, flags.dev, flags.options.phrases, invocation.plugins}) {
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

void run_train(const TrainFlags& flags, Invocation& invocation) {
  if (flags.train.files.empty() && flags.ontology.empty()) {
    throw Error("--train is required, unless --ontology has templates");
  }
  if (flags.options.out.empty() && flags.preview == 0) {
    throw Error("--out is required");
  }
  // Each step frees what the next will need. Getting it back from the kernel costs a tenth of the
  // time.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 1 << 30);
  const auto& training = from_torch_library<TorchTraining>("training");
  TrainingOptions options = flags.options;
  protect_inputs(options.out, inputs_of(flags, invocation));
  protect_inputs(checkpoint_of(options.out), inputs_of(flags, invocation));
  options.plugins = invocation.plugins;
  options.accelerator = cuda::accelerator_for(flags.device);
  if (!flags.ontology.empty()) {
    options.ontology = load_ontology(flags.ontology);
  }
  if (flags.train.files.empty() && options.ontology && !has_templates(*options.ontology)) {
    throw Error("--train is required, since " + flags.ontology.string() + " has no templates");
  }
  Corpus corpus = flags.train.read(invocation.report);
  options.entities = std::move(corpus.entities);
  const DataFlags dev{flags.dev, flags.train.format, Split::dev, flags.train.columns};
  Display display(invocation.report);
  if (flags.preview > 0) {
    OutputFile out("-");
    for (const Record& row : training.preview(corpus.records, options, flags.preview, display)) {
      out.write(print_json(write_record(row)) + '\n');
    }
    return;
  }
  training.train(corpus.records, dev.read(invocation.report).records, options, display);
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

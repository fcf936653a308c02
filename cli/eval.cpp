#include <fmt/format.h>
#include <spdlog/spdlog.h>
#include <set>

#include "cli/flags.h"
#include "cli/formats.h"
#include "evaluation/scoring.h"
#include "io/file.h"
#include "model/model_info.h"
#include "training/entry_points.h"

namespace espalier::cli {
namespace {

struct EvalFlags {
  DataFlags gold{.split = Split::test};
  ParserFlags parser;
  std::filesystem::path predictions;
  std::filesystem::path errors;
  std::filesystem::path report;
  std::filesystem::path against;
  std::filesystem::path against_predictions;
  std::filesystem::path changes;
  int folds = 0;
  TrainingOptions training;
  bool json = false;
  bool unconstrained = false;
  bool invariance = false;
  Measure measure = Measure::resolved;
  Nested nested = Nested::keep;
};

void declare_comparison(CLI::App& command, EvalFlags& flags) {
  auto* against =
      add_model_option(command, "--against", flags.against, "Compare with this model, row by row");
  command
      .add_option("--against-predictions", flags.against_predictions,
                  "Or with these records, one for each gold row")
      ->excludes(against)
      ->type_name("FILE");
  command.add_option("--changes", flags.changes, "Write each row that only one gets right here")
      ->type_name("FILE");
}

void declare_folds(CLI::App& command, EvalFlags& flags) {
  // Data that has several splits must not be trained on its test rows unasked.
  const auto take_training_rows = [&command, &flags](const std::string&) {
    flags.gold.split = command.count("--split") > 0 ? flags.gold.split : Split::train;
  };
  auto* folds =
      command
          .add_option("--folds", flags.folds,
                      "Cross-validate: score each of so many parts of the data with a "
                      "model trained on the rest, by the flags below")
          ->check(CLI::Range(2, 100))
          ->each(take_training_rows)
          ->excludes("--model", "--predictions", "--unconstrained", "--nested", "--invariance");
  const std::vector<CLI::Option*> others = command.get_options();
  add_training_flags(command, flags.training);
  for (CLI::Option* flag : command.get_options()) {
    if (std::ranges::count(others, flag) == 0) {
      flag->needs(folds);
    }
  }
}

void declare_eval(CLI::App& command, EvalFlags& flags) {
  flags.gold.declare(command);
  flags.parser.declare(command);
  command
      .add_option("--predictions", flags.predictions,
                  "Score these records or tool calls, one for each gold row, rather than a model")
      ->excludes("--model", "--beam", "--prune", "--only", "--min-confidence", "--max-steps",
                 "--max-intents", "--no-early-exit", "--backend", "--precision")
      ->type_name("FILE");
  command
      .add_flag("--unconstrained", flags.unconstrained,
                "Take the model's first choices, with no grammar, and count the invalid frames")
      ->excludes("--predictions", "--beam", "--prune", "--only", "--ontology", "--min-confidence",
                 "--max-intents");
  command
      .add_flag("--invariance", flags.invariance,
                "Count the frames that a question mark, a name called out or \"please\" changes")
      ->excludes("--predictions", "--unconstrained");
  add_nested_option(command, flags.nested);
  command.add_flag_callback(
      "--exact", [&flags] { flags.measure = Measure::exact; },
      "Count a typed value as right only in the gold's own words, as the papers do");
  command.add_option("--errors", flags.errors, "Write each wrong row here, with the prediction")
      ->type_name("FILE");
  command
      .add_option("--report", flags.report, "Write the scores and the wrong rows as one HTML page")
      ->type_name("FILE");
  command.add_flag("--json", flags.json, "Print the scores as JSON");
  declare_comparison(command, flags);
  declare_folds(command, flags);
}

/// Of the file of `predictions` if there is one, and else of `model`.
Evaluation evaluate_system(const std::vector<Record>& gold, const std::filesystem::path& model,
                           const std::filesystem::path& predictions, const EvalFlags& flags,
                           Invocation& invocation) {
  const ModelRun run{flags.parser.all_options(invocation),
                     flags.parser.threads,
                     flags.unconstrained,
                     flags.nested,
                     flags.invariance,
                     flags.measure};
  std::vector<Problem> problems;
  if (predictions.empty()) {
    Evaluation evaluation = evaluate_model(gold, model, run, problems);
    invocation.report.add(problems);
    log_device("parsed on " + evaluation.device);
    return evaluation;
  }
  // The ontology of a model that it is compared with settles what the gold rows mean for both.
  std::optional<Ontology> ontology = run.options.ontology;
  const std::filesystem::path& rival =
      flags.predictions.empty() ? flags.parser.model : flags.against;
  if (!ontology && !rival.empty() && flags.folds == 0) {
    ontology = ModelInfo::read(TensorFile::load(rival)).ontology;
  }
  const Predictions read = read_predictions(
      predictions, gold,
      {ontology ? *ontology : PredictionContext::labels_of(gold), run.options.now});
  Evaluation evaluation =
      evaluate_predictions(gold, read, ontology, problems, flags.measure, flags.nested);
  invocation.report.add(problems);
  return evaluation;
}

/// Most rows are trained on several times, and their problems are reported once.
class FoldLog final : public FoldObserver {
 public:
  FoldLog(int folds, Report& report) : folds_(folds), report_(report) {}

  void on_problems(const std::vector<Problem>& problems) override {
    for (const Problem& problem : problems) {
      if (seen_.insert(problem.place + problem.message).second) {
        report_.add(problem);
      }
    }
  }
  void on_message(const std::string& message) override { spdlog::debug("{}", message); }
  void on_fold(int fold, const Tally& score) override {
    report_.summarize();
    spdlog::info("fold {} of {}: {:.2f}% of {} rows", fold + 1, folds_, score.percent(),
                 score.total);
  }

 private:
  int folds_;
  Report& report_;
  std::set<std::string> seen_;
};

Evaluation evaluate_folds(const Corpus& corpus, const EvalFlags& flags, Invocation& invocation) {
  keep_freed_memory();
  ModelRun run{.options = flags.parser.all_options(invocation),
               .threads = flags.parser.threads,
               .measure = flags.measure};
  TrainingOptions training = flags.training;
  training.ontology = std::exchange(run.options.ontology, std::nullopt);
  training.plugins = invocation.plugins;
  training.threads = run.threads;
  training.accelerator = cuda::accelerator_for(run.options.device);
  if (training.encoder.ends_with(".so")) {
    run.options.plugins.emplace_back(training.encoder);
  }
  FoldLog log(flags.folds, invocation.report);
  return from_torch_library<TorchTraining>("cross-validation")
      .cross_validate(corpus, flags.folds, std::move(training), run, log);
}

std::string title_of(const EvalFlags& flags) {
  const std::filesystem::path& system =
      flags.predictions.empty() ? flags.parser.model : flags.predictions;
  const std::size_t others = flags.gold.files.size() - 1;
  return fmt::format("{} on {}{}",
                     flags.folds > 0 ? "Cross-validation" : system.filename().string(),
                     flags.gold.files[0].filename().string(),
                     others == 0 ? "" : fmt::format(" and {} more", others));
}

void check_outputs(const EvalFlags& flags, const Invocation& invocation) {
  std::map<std::filesystem::path, std::string> named;
  for (const auto& [flag, output] :
       {std::pair("--errors", flags.errors), std::pair("--report", flags.report),
        std::pair("--changes", flags.changes)}) {
    protect_inputs(output, flags.gold.files);
    protect_inputs(output, invocation.plugins);
    protect_inputs(output, {flags.predictions, flags.parser.model, flags.parser.ontology,
                            flags.against, flags.against_predictions, flags.training.init});
    if (output.empty()) {
      continue;
    }
    if (const auto [first, is_new] = named.emplace(weakly_canonical(absolute(output)), flag);
        !is_new) {
      throw Error(fmt::format("{} and {} name the same file", first->second, flag));
    }
  }
}

void run_eval(const EvalFlags& flags, Invocation& invocation) {
  check_outputs(flags, invocation);
  const std::filesystem::path& other =
      flags.against.empty() ? flags.against_predictions : flags.against;
  if (other.empty() && !flags.changes.empty()) {
    throw Error("--changes requires --against or --against-predictions");
  }
  OutputFile errors(flags.errors.empty() ? "/dev/null" : flags.errors);
  OutputFile report(flags.report.empty() ? "/dev/null" : flags.report);
  OutputFile changes(flags.changes.empty() ? "/dev/null" : flags.changes);
  const Corpus corpus = flags.folds > 0 ? flags.gold.read(invocation.report)
                                        : Corpus{flags.gold.read_rows(invocation.report), {}, {}};
  const std::vector<Record>& gold = corpus.records;
  const Evaluation evaluation =
      flags.folds > 0
          ? evaluate_folds(corpus, flags, invocation)
          : evaluate_system(gold, flags.parser.model, flags.predictions, flags, invocation);
  std::optional<Comparison> comparison;
  if (!other.empty()) {
    comparison.emplace(evaluation, evaluate_system(gold, flags.against, flags.against_predictions,
                                                   flags, invocation));
    changes.write(changes_as_json(*comparison));
    changes.commit();
  }
  for (const Mistake& mistake : evaluation.mistakes) {
    errors.write(as_json(mistake));
  }
  errors.commit();
  if (!flags.report.empty()) {
    report.write(as_html(evaluation, title_of(flags)));
    report.commit();
  }
  const std::string compared = comparison ? as_text(*comparison, other.filename()) : "";
  OutputFile("-").write(flags.json ? as_json(evaluation, comparison)
                                   : as_text(evaluation) + compared);
}

}  // namespace

void add_eval(CLI::App& app, Invocation& invocation) {
  add_command(app, invocation, "eval", "Score a model, and show where it goes wrong",
              "eval examples/car/dev.jsonl --report report.html", declare_eval, run_eval);
}

}  // namespace espalier::cli

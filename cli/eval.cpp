#include <fmt/format.h>
#include <utility>

#include "cli/eval_formats.h"
#include "cli/flags.h"
#include "engine/stream/pipeline.h"
#include "evaluation/expressible.h"
#include "grammar/validator.h"
#include "io/file.h"
#include "model/model_info.h"

namespace espalier::cli {
namespace {

struct EvalFlags {
  DataFlags gold{.split = Split::test};
  ParserFlags parser;
  std::filesystem::path predictions;
  std::filesystem::path errors;
  std::filesystem::path report;
  bool json = false;
  bool unconstrained = false;
};

void declare_eval(CLI::App& command, EvalFlags& flags) {
  flags.gold.declare(command);
  flags.parser.declare(command);
  command
      .add_option("--predictions", flags.predictions,
                  "Score these records, one for each gold row, rather than a model")
      ->excludes("--model", "--beam", "--prune", "--only", "--min-confidence", "--max-steps",
                 "--backend", "--precision", "--launch")
      ->type_name("FILE");
  command
      .add_flag("--unconstrained", flags.unconstrained,
                "Take the model's first choices, with no grammar, and count the invalid frames")
      ->excludes("--predictions", "--beam", "--prune", "--only", "--ontology", "--min-confidence");
  command.add_option("--errors", flags.errors, "Write each wrong row here, with the prediction")
      ->type_name("FILE");
  command
      .add_option("--report", flags.report, "Write the scores and the wrong rows as one HTML page")
      ->type_name("FILE");
  command.add_flag("--json", flags.json, "Print the scores as JSON");
}

Evaluation evaluate_against(const Validator& validator, std::vector<Record>& gold,
                            const Predictions& predictions) {
  for (Record& record : gold) {
    resolve_synonyms(record, validator);
  }
  return evaluate(gold, predictions, &validator);
}

/// What `predict` makes of each row's answer. A row that has none is reported.
template <typename Answer>
Predictions predictions_of(std::vector<std::variant<Answer, InputError>> outcomes,
                           const std::vector<Record>& gold, Report& report, const auto& predict) {
  Predictions predictions;
  for (auto& outcome : outcomes) {
    const Record& record = gold[predictions.size()];
    if (const auto* error = std::get_if<InputError>(&outcome)) {
      report.add({Problem::Severity::error, record.place, error->what()});
      predictions.emplace_back();
    } else {
      predictions.push_back(predict(std::get<Answer>(std::move(outcome)), record));
    }
  }
  report.summarize();
  return predictions;
}

Evaluation evaluate_model(std::vector<Record>& gold, const EvalFlags& flags,
                          Invocation& invocation) {
  std::vector<std::string> texts;
  std::ranges::transform(gold, std::back_inserter(texts), &Record::input);
  const TensorFile model = TensorFile::load(flags.parser.model);
  const ModelInfo info = ModelInfo::read(model);
  const ParserOptions options = flags.parser.all_options(invocation);
  const Validator validator(options.ontology ? *options.ontology : info.ontology);
  const Inference inference(info, model.tensors, options, cuda::accelerator_for(options.device));
  const std::size_t chunk_size = chunk_lines(options.device);
  const int threads = flags.parser.threads;

  Tally invalid;
  const auto of_choice = [&](FirstChoice choice, const Record& record) {
    invalid.add(choice.malformed || !validator.check(choice.frame, record.input).empty());
    return Prediction{.frame = std::move(choice.frame), .malformed = choice.malformed};
  };
  const auto of_parse = [](Parse parse, const Record& /*record*/) {
    return Prediction{std::move(parse.frame), parse.confidence};
  };
  const Predictions predictions =
      flags.unconstrained ? predictions_of(all_first_choices(inference, texts, chunk_size, threads),
                                           gold, invocation.report, of_choice)
                          : predictions_of(parse_all(inference, texts, chunk_size, threads), gold,
                                           invocation.report, of_parse);
  Evaluation evaluation = evaluate_against(validator, gold, predictions);
  evaluation.invalid = invalid;
  return evaluation;
}

Evaluation evaluate_file(std::vector<Record>& gold, const EvalFlags& flags) {
  const Predictions predictions = read_predictions(flags.predictions, gold);
  if (flags.parser.ontology.empty()) {
    return evaluate(gold, predictions, nullptr);
  }
  return evaluate_against(Validator(load_ontology(flags.parser.ontology)), gold, predictions);
}

std::string title_of(const EvalFlags& flags) {
  const std::filesystem::path& system =
      flags.predictions.empty() ? flags.parser.model : flags.predictions;
  const std::size_t others = flags.gold.files.size() - 1;
  return fmt::format("{} on {}{}", system.filename().string(),
                     flags.gold.files[0].filename().string(),
                     others == 0 ? "" : fmt::format(" and {} more", others));
}

void run_eval(const EvalFlags& flags, Invocation& invocation) {
  for (const std::filesystem::path& output : {flags.errors, flags.report}) {
    protect_inputs(output, flags.gold.files);
    protect_inputs(output, invocation.plugins);
    protect_inputs(output, {flags.predictions, flags.parser.model, flags.parser.ontology});
  }
  if (!flags.report.empty() &&
      weakly_canonical(absolute(flags.report)) ==
          weakly_canonical(std::filesystem::current_path() / flags.errors)) {
    throw Error("--errors and --report name the same file");
  }
  OutputFile errors(flags.errors.empty() ? "/dev/null" : flags.errors);
  OutputFile report(flags.report.empty() ? "/dev/null" : flags.report);
  std::vector<Record> gold = flags.gold.read(invocation.report).records;
  const Evaluation evaluation = flags.predictions.empty() ? evaluate_model(gold, flags, invocation)
                                                          : evaluate_file(gold, flags);
  for (const Mistake& mistake : evaluation.mistakes) {
    errors.write(as_json(mistake));
  }
  errors.commit();
  if (!flags.report.empty()) {
    report.write(as_html(evaluation, title_of(flags)));
    report.commit();
  }
  OutputFile("-").write(flags.json ? as_json(evaluation) : as_text(evaluation));
}

}  // namespace

void add_eval(CLI::App& app, Invocation& invocation) {
  add_command(app, invocation, "eval", "Score a model, and show where it goes wrong",
              "eval examples/car/dev.jsonl --report report.html", declare_eval, run_eval);
}

}  // namespace espalier::cli

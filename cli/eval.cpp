#include <fmt/format.h>
#include <utility>

#include "cli/eval_formats.h"
#include "cli/flags.h"
#include "corpus/builtin_entities.h"
#include "engine/stream/pipeline.h"
#include "evaluation/expressible.h"
#include "grammar/validator.h"
#include "io/file.h"
#include "model/model_info.h"
#include "ontology/narrow.h"
#include "records/row_groups.h"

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
                 "--max-intents", "--backend", "--precision", "--launch", "--now")
      ->type_name("FILE");
  command
      .add_flag("--unconstrained", flags.unconstrained,
                "Take the model's first choices, with no grammar, and count the invalid frames")
      ->excludes("--predictions", "--beam", "--prune", "--only", "--ontology", "--min-confidence",
                 "--max-intents");
  command.add_option("--errors", flags.errors, "Write each wrong row here, with the prediction")
      ->type_name("FILE");
  command
      .add_option("--report", flags.report, "Write the scores and the wrong rows as one HTML page")
      ->type_name("FILE");
  command.add_flag("--json", flags.json, "Print the scores as JSON");
}

using Answer = std::variant<Prediction, InputError>;

/// For each of `texts`, a prediction or why there is none.
std::vector<Answer> predict(const Inference& inference, std::span<const std::string> texts,
                            const EvalFlags& flags) {
  const std::size_t chunk_size = chunk_lines(flags.parser.options.device);
  std::vector<Answer> all;
  const auto add_all = [&](auto outcomes, const auto& as_prediction) {
    for (auto& outcome : outcomes) {
      const auto* error = std::get_if<InputError>(&outcome);
      all.push_back(error != nullptr ? Answer(*error) : as_prediction(std::get<0>(outcome)));
    }
  };
  if (flags.unconstrained) {
    add_all(all_first_choices(inference, texts, chunk_size, flags.parser.threads),
            [](FirstChoice& choice) {
              return Prediction{.frame = std::move(choice.frame), .malformed = choice.malformed};
            });
  } else {
    add_all(parse_all(inference, texts, chunk_size, flags.parser.threads),
            [](Parse& parse) { return Prediction{std::move(parse.frame), parse.confidence}; });
  }
  return all;
}

/// Scores gold rows a group at a time, each under the ontology that its own lists make.
class Scoring {
 public:
  using Rows = std::span<const std::size_t>;

  Scoring(std::vector<Record>& gold, Ontology ontology, Report& report)
      : gold_(gold),
        ontology_(std::move(ontology)),
        report_(report),
        predictions_(gold.size()),
        obstacles_(gold.size()) {
    keep_labels_within(ontology_, gold_);
  }

  Evaluation of_model(const Inference& inference, const Ontology& own, const EvalFlags& flags) {
    Tally invalid;
    for_each_group(own, [&](Rows rows, const Validator& validator) {
      const Record& first = gold_[rows.front()];
      const Inference changed = inference.with({.lists = first.lists, .now = now_of(first)});
      std::vector<std::string> texts;
      std::ranges::transform(rows, std::back_inserter(texts),
                             [&](std::size_t row) { return gold_[row].input; });
      for (auto row = rows.begin(); Answer& answer : predict(changed, texts, flags)) {
        const Record& record = gold_[*row];
        if (auto* prediction = std::get_if<Prediction>(&answer)) {
          if (flags.unconstrained) {
            invalid.add(
                prediction->malformed ||
                !validator.check(prediction->frame.value_or(Frame()), record.input).empty());
          }
          predictions_[*row] = std::move(*prediction);
          if (!obstacles_[*row]) {
            obstacles_[*row] = why_unspannable(record, changed.tokenize(record.input), validator);
          }
        } else {
          report_.add(
              {Problem::Severity::error, record.place, std::get<InputError>(answer).what()});
        }
        ++row;
      }
    });
    Evaluation evaluation = evaluate(gold_, predictions_, &obstacles_);
    evaluation.invalid = invalid;
    return evaluation;
  }

  Evaluation of(const Predictions& predictions) {
    for_each_group(ontology_, [](Rows, const Validator&) {});
    return evaluate(gold_, predictions, &obstacles_);
  }

 private:
  /// Resolves each group's synonyms and finds its obstacles, and then calls `visit`. A group whose
  /// lists are unusable is reported instead. `own` is the model's ontology.
  void for_each_group(const Ontology& own,
                      const std::function<void(Rows, const Validator&)>& visit) {
    for (const std::vector<std::size_t>& rows : group_by_options(gold_)) {
      std::optional<Validator> validator;
      try {
        validator.emplace(for_request(ontology_, gold_[rows.front()].lists, own),
                          EmptyLists::allowed);
      } catch (const OntologyError& error) {
        for (const std::size_t row : rows) {
          report_.add({Problem::Severity::error, gold_[row].place,
                       std::string("options: ") + error.what()});
        }
        continue;
      }
      for (const std::size_t row : rows) {
        resolve_synonyms(gold_[row], *validator);
        obstacles_[row] = why_inexpressible(gold_[row], *validator);
      }
      visit(rows, *validator);
    }
    report_.summarize();
  }

  std::vector<Record>& gold_;
  Ontology ontology_;
  Report& report_;
  Predictions predictions_;
  Obstacles obstacles_;
};

Evaluation evaluate_model(std::vector<Record>& gold, const EvalFlags& flags,
                          Invocation& invocation) {
  const TensorFile model = TensorFile::load(flags.parser.model);
  const ModelInfo info = ModelInfo::read(model);
  const ParserOptions options = flags.parser.all_options(invocation);
  const Inference inference(info, model.tensors, options, cuda::accelerator_for(options.device));
  // `--only` makes no row inexpressible.
  Scoring scoring(gold, in_language_of(info.ontology, options.ontology.value_or(info.ontology)),
                  invocation.report);
  return scoring.of_model(inference, info.ontology, flags);
}

Evaluation evaluate_file(std::vector<Record>& gold, const EvalFlags& flags, Report& report) {
  const Predictions predictions = read_predictions(flags.predictions, gold);
  if (flags.parser.ontology.empty()) {
    keep_labels_within({}, gold);
    return evaluate(gold, predictions, nullptr);
  }
  return Scoring(gold, load_ontology(flags.parser.ontology), report).of(predictions);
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
  const Evaluation evaluation = flags.predictions.empty()
                                    ? evaluate_model(gold, flags, invocation)
                                    : evaluate_file(gold, flags, invocation.report);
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

#include <cmath>
#include <format>

#include "cli/flags.h"
#include "corpus/accuracy.h"
#include "corpus/predictions.h"
#include "corpus/record_json.h"
#include "engine/model_info.h"
#include "engine/pipeline.h"
#include "grammar/validator.h"
#include "ontology/file.h"

namespace espalier::cli {
namespace {

struct Flags {
  DataFlags gold;
  ParserFlags parser;
  std::filesystem::path predictions;
  std::filesystem::path errors;
  bool json = false;
  bool unconstrained = false;
};

void declare(CLI::App& command, Flags& flags) {
  flags.gold.declare(command);
  flags.parser.declare(command);
  command
      .add_option("--predictions", flags.predictions,
                  "Score these records, one for each gold row, rather than a model")
      ->excludes("--model", "--beam", "--prune", "--only", "--ontology", "--min-confidence",
                 "--max-steps", "--backend", "--precision", "--launch")
      ->type_name("FILE");
  command
      .add_flag("--unconstrained", flags.unconstrained,
                "Take the model's first choices, with no grammar, and count the invalid frames")
      ->excludes("--predictions", "--beam", "--prune", "--only", "--ontology", "--min-confidence");
  command.add_option("--errors", flags.errors, "Write each wrong row here, with the prediction")
      ->type_name("FILE");
  command.add_flag("--json", flags.json, "Print the scores as JSON");
}

/// What `eval` prints.
struct Scores {
  Accuracy accuracy;
  /// Of the flat gold rows alone.
  FlatAccuracy flat;
  /// Only with --unconstrained.
  Tally invalid;
};

/// Their slots are still scored, but they match no gold intent.
void unname_stand_ins(Frame& frame) {
  for (Domain& domain : frame.domains) {
    for (Intent& intent : domain.intents) {
      if (intent.confidence == 0) {
        intent.name.clear();
      }
    }
  }
}

Predictions predict(const std::vector<Record>& gold, const Flags& flags, Invocation& invocation,
                    std::vector<bool>& no_tree, Tally& invalid) {
  std::vector<std::string> texts;
  std::ranges::transform(gold, std::back_inserter(texts), &Record::input);
  const TensorFile model = TensorFile::load(flags.parser.model);
  const Validator validator(ModelInfo::read(model).ontology);
  Predictions predictions;
  for (Outcome& outcome : parse_all(model, flags.parser.all_options(invocation),
                                    !flags.unconstrained, texts, flags.parser.threads)) {
    const std::size_t row = predictions.size();
    if (auto* parse = std::get_if<Parse>(&outcome)) {
      if (flags.unconstrained) {
        no_tree[row] = parse->truncated;
        invalid.add(parse->truncated || !validator.check(parse->frame, texts[row]).empty());
        unname_stand_ins(parse->frame);
      }
      predictions.emplace_back(std::move(parse->frame));
    } else {
      invocation.report.add(
          {Problem::Severity::error, gold[row].place, std::get<InputError>(outcome).what()});
      predictions.emplace_back();
    }
  }
  invocation.report.summarize();
  return predictions;
}

std::string print_as_json(const Scores& scores) {
  const auto rounded = [](double percent) { return std::round(100 * percent) / 100; };
  const auto entry = [&](const Tally& tally) {
    return Json{{"n", tally.total}, {"exact", rounded(tally.percent())}};
  };
  Json json = {{"all", entry(scores.accuracy.all)}};
  for (const auto& [intents, tally] : scores.accuracy.by_intents) {
    json[std::format("intents={}", intents)] = entry(tally);
  }
  if (const FlatAccuracy& flat = scores.flat; flat.overall.total > 0) {
    json["flat"] = {{"n", flat.overall.total},
                    {"overall", rounded(flat.overall.percent())},
                    {"slot_f1", rounded(flat.slot_f1())},
                    {"intent", rounded(flat.intents.percent())}};
  }
  if (scores.invalid.total > 0) {
    json["invalid"] = {{"n", scores.invalid.right}, {"share", rounded(scores.invalid.percent())}};
  }
  return print_json(json) + '\n';
}

std::string print_as_table(const Scores& scores) {
  const auto row = [](const std::string& name, const Tally& tally) {
    return std::format("{:<8}{:>8}{:>13.2f}%\n", name, tally.total, tally.percent());
  };
  std::string table = std::format("{:<8}{:>8}{:>14}\n", "intents", "rows", "exact frames");
  for (const auto& [intents, tally] : scores.accuracy.by_intents) {
    table += row(std::format("{}{}", intents, intents == Accuracy::most_intents ? "+" : ""), tally);
  }
  table += row("all", scores.accuracy.all);
  if (const FlatAccuracy& flat = scores.flat; flat.overall.total > 0) {
    table += std::format("{} flat rows: overall {:.2f}%, slot F1 {:.2f}, intent {:.2f}%\n",
                         flat.overall.total, flat.overall.percent(), flat.slot_f1(),
                         flat.intents.percent());
  }
  if (scores.invalid.total > 0) {
    table += std::format("invalid frames: {} ({:.2f}%)\n", scores.invalid.right,
                         scores.invalid.percent());
  }
  return table;
}

void run(const Flags& flags, Invocation& invocation) {
  protect_inputs(flags.errors, flags.gold.files);
  protect_inputs(flags.errors, {flags.predictions, flags.parser.model, flags.parser.ontology});
  OutputFile errors(flags.errors.empty() ? "/dev/null" : flags.errors);
  const std::vector<Record> gold = flags.gold.read(invocation.report);
  Scores scores;
  std::vector<bool> no_tree(gold.size());
  const Predictions predictions = flags.predictions.empty()
                                      ? predict(gold, flags, invocation, no_tree, scores.invalid)
                                      : read_predictions(flags.predictions, gold);

  for (std::size_t row = 0; row < gold.size(); ++row) {
    const Record& record = gold[row];
    const std::optional<Frame>& predicted = predictions[row];
    const bool right = predicted && !no_tree[row] && is_right(record, *predicted);
    scores.accuracy.add(record.frame, right);
    if (record.flat) {
      scores.flat.add(record.frame, predicted.value_or(Frame{}), right);
    }
    if (!right) {
      Json wrong = write_record(record);
      wrong["predicted"] = predicted ? write_semantics(*predicted) : Json();
      wrong["place"] = record.place;
      errors.write(print_json(wrong) + '\n');
    }
  }
  errors.commit();
  OutputFile("-").write(flags.json ? print_as_json(scores) : print_as_table(scores));
}

}  // namespace

void add_eval(CLI::App& app, Invocation& invocation) {
  add_command(app, invocation, "eval", "Measure exact-frame accuracy",
              "eval examples/car/dev.jsonl --errors wrong.jsonl", declare, run);
}

}  // namespace espalier::cli

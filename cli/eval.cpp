#include <cmath>
#include <format>

#include "cli/flags.h"
#include "corpus/accuracy.h"
#include "corpus/predictions.h"
#include "corpus/record_json.h"
#include "engine/pipeline.h"
#include "ontology/file.h"

namespace espalier::cli {
namespace {

struct Flags {
  DataFlags gold;
  ParserFlags parser;
  std::filesystem::path predictions;
  std::filesystem::path errors;
  bool json = false;
};

void declare(CLI::App& command, Flags& flags) {
  flags.gold.declare(command);
  flags.parser.declare(command);
  command
      .add_option("--predictions", flags.predictions,
                  "Score these records, one for each gold row, rather than a model")
      ->excludes("--model", "--beam", "--only", "--ontology", "--min-confidence", "--max-steps",
                 "--backend", "--precision", "--launch")
      ->type_name("FILE");
  command.add_option("--errors", flags.errors, "Write each wrong row here, with the prediction")
      ->type_name("FILE");
  command.add_flag("--json", flags.json, "Print the scores as JSON");
}

Predictions predict(const std::vector<Record>& gold, const Flags& flags, Invocation& invocation) {
  std::vector<std::string> texts;
  std::ranges::transform(gold, std::back_inserter(texts), &Record::input);
  Predictions predictions;
  for (Outcome& outcome : parse_all(flags.parser.load(invocation), texts, flags.parser.threads,
                                    chunk_lines(flags.parser.options.device))) {
    if (auto* parse = std::get_if<Parse>(&outcome)) {
      predictions.emplace_back(std::move(parse->frame));
    } else {
      invocation.report.add({Problem::Severity::error, gold[predictions.size()].place,
                             std::get<InputError>(outcome).what()});
      predictions.emplace_back();
    }
  }
  invocation.report.summarize();
  return predictions;
}

std::string print_as_json(const Accuracy& accuracy) {
  const auto entry = [](const Tally& tally) {
    return Json{{"n", tally.total}, {"exact", std::round(100 * tally.percent()) / 100}};
  };
  Json scores = {{"all", entry(accuracy.all)}};
  for (const auto& [intents, tally] : accuracy.by_intents) {
    scores[std::format("intents={}", intents)] = entry(tally);
  }
  return print_json(scores) + '\n';
}

std::string print_as_table(const Accuracy& accuracy) {
  const auto row = [](const std::string& name, const Tally& tally) {
    return std::format("{:<8}{:>8}{:>13.2f}%\n", name, tally.total, tally.percent());
  };
  std::string table = std::format("{:<8}{:>8}{:>14}\n", "intents", "rows", "exact frames");
  for (const auto& [intents, tally] : accuracy.by_intents) {
    table += row(std::format("{}{}", intents, intents == Accuracy::most_intents ? "+" : ""), tally);
  }
  return table + row("all", accuracy.all);
}

void run(const Flags& flags, Invocation& invocation) {
  protect_inputs(flags.errors, flags.gold.files);
  protect_inputs(flags.errors, {flags.predictions, flags.parser.model, flags.parser.ontology});
  OutputFile errors(flags.errors.empty() ? "/dev/null" : flags.errors);
  const std::vector<Record> gold = flags.gold.read(invocation.report);
  const Predictions predictions = flags.predictions.empty()
                                      ? predict(gold, flags, invocation)
                                      : read_predictions(flags.predictions, gold);

  Accuracy accuracy;
  for (std::size_t index = 0; const Record& record : gold) {
    const std::optional<Frame>& predicted = predictions[index++];
    const bool right = predicted && same_meaning(record.frame, *predicted);
    accuracy.add(record.frame, right);
    if (!right) {
      Json wrong = write_record(record);
      wrong["predicted"] = predicted ? write_semantics(*predicted) : Json();
      wrong["place"] = record.place;
      errors.write(print_json(wrong) + '\n');
    }
  }
  errors.commit();
  OutputFile("-").write(flags.json ? print_as_json(accuracy) : print_as_table(accuracy));
}

}  // namespace

void add_eval(CLI::App& app, Invocation& invocation) {
  add_command(app, invocation, "eval", "Measure exact-frame accuracy",
              "eval examples/car/dev.jsonl --errors wrong.jsonl", declare, run);
}

}  // namespace espalier::cli

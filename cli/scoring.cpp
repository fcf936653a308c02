#include "cli/scoring.h"

#include <functional>
#include <utility>

#include "corpus/builtin_entities.h"
#include "corpus/formats/inline_rows.h"
#include "engine/stream/pipeline.h"
#include "evaluation/expressible.h"
#include "evaluation/nesting.h"
#include "grammar/validator.h"
#include "model/model_info.h"
#include "ontology/narrow.h"
#include "records/row_groups.h"

namespace espalier::cli {
namespace {

using Answer = std::variant<Prediction, InputError>;

/// For each of `texts`, a prediction or why there is none.
std::vector<Answer> predict(const Inference& inference, std::span<const std::string> texts,
                            const ModelRun& run) {
  const std::size_t chunk_size = chunk_lines(inference.device());
  std::vector<Answer> all;
  const auto add_all = [&](auto outcomes, const auto& as_prediction) {
    for (auto& outcome : outcomes) {
      const auto* error = std::get_if<InputError>(&outcome);
      all.push_back(error != nullptr ? Answer(*error) : as_prediction(std::get<0>(outcome)));
    }
  };
  if (run.unconstrained) {
    add_all(all_first_choices(inference, texts, chunk_size, run.threads), [](FirstChoice& choice) {
      return Prediction{.frame = std::move(choice.frame), .malformed = choice.malformed};
    });
  } else {
    add_all(parse_all(inference, texts, chunk_size, run.threads),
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
    place_in_domains(ontology_, gold_);
  }

  Evaluation of_model(const Inference& inference, const Ontology& own, const ModelRun& run) {
    Tally invalid;
    for_each_group(own, [&](Rows rows, const Validator& validator) {
      const Record& first = gold_[rows.front()];
      const Inference changed = inference.with({.lists = first.lists, .now = now_of(first)});
      std::vector<std::string> texts;
      std::ranges::transform(rows, std::back_inserter(texts),
                             [&](std::size_t row) { return gold_[row].input; });
      for (auto row = rows.begin(); Answer& answer : predict(changed, texts, run)) {
        const Record& record = gold_[*row];
        if (auto* prediction = std::get_if<Prediction>(&answer)) {
          if (run.unconstrained) {
            invalid.add(
                prediction->malformed ||
                !validator.check(prediction->frame.value_or(Frame()), record.input).empty());
          }
          if (run.drops_nested && prediction->frame) {
            prediction->frame = without_nested_intents(*prediction->frame);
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

}  // namespace

Evaluation evaluate_model(std::vector<Record> gold, const std::filesystem::path& model,
                          const ModelRun& run, Report& report) {
  const TensorFile file = TensorFile::load(model);
  const ModelInfo info = ModelInfo::read(file);
  const ParserOptions& options = run.options;
  const Inference inference = Inference::on_device(info, file.tensors, options);
  // `--only` makes no row inexpressible.
  Scoring scoring(gold, in_language_of(info.ontology, options.ontology.value_or(info.ontology)),
                  report);
  Evaluation evaluation = scoring.of_model(inference, info.ontology, run);
  log_device("parsed on " + inference.describe_device());
  return evaluation;
}

Evaluation evaluate_predictions(std::vector<Record> gold, const Predictions& predictions,
                                const std::optional<Ontology>& ontology, Report& report) {
  if (ontology) {
    return Scoring(gold, *ontology, report).of(predictions);
  }
  Ontology predicted;
  for (const Prediction& prediction : predictions) {
    for (const Frame frame = prediction.frame.value_or(Frame());
         const Domain& domain : frame.domains) {
      for (const Intent& intent : domain.intents) {
        find_or_add(find_or_add(predicted.domains, domain.name).intents, intent.name);
      }
    }
  }
  place_in_domains(predicted, gold);
  keep_labels_within({}, gold);
  return evaluate(gold, predictions, nullptr);
}

}  // namespace espalier::cli

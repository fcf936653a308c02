#include "evaluation/scoring.h"

#include <utility>

#include "augment/phrases.h"
#include "corpus/builtin_entities.h"
#include "corpus/formats/inline_rows.h"
#include "engine/stream/pipeline.h"
#include "evaluation/expressible.h"
#include "grammar/each_slot.h"
#include "grammar/validator.h"
#include "model/model_info.h"
#include "ontology/narrow.h"
#include "records/options_json.h"
#include "records/row_request.h"

namespace espalier {
namespace {

using Answer = std::variant<Prediction, InputError>;

/// For each of `requests`, a prediction or why there is none.
std::vector<Answer> predict(const Engine& engine, std::span<const Request> requests,
                            const ModelRun& run) {
  std::vector<Answer> all;
  const auto add_all = [&](auto outcomes, const auto& as_prediction) {
    for (auto& outcome : outcomes) {
      const auto* error = std::get_if<InputError>(&outcome);
      all.push_back(error != nullptr ? Answer(*error) : as_prediction(std::get<0>(outcome)));
    }
  };
  if (run.unconstrained) {
    add_all(all_first_choices(engine, requests, run.threads), [](FirstChoice& choice) {
      return Prediction{.frame = std::move(choice.frame), .malformed = choice.malformed};
    });
  } else {
    add_all(parse_all(engine, requests, run.threads),
            [](Parse& parse) { return Prediction{std::move(parse.frame), parse.confidence}; });
  }
  return all;
}

Evaluation evaluate_as(Nested nested, std::vector<Record> gold, Predictions predictions,
                       const Obstacles* obstacles, const Ontology* types) {
  for (Record& row : gold) {
    row.frame = as_scored(nested, std::move(row.frame));
  }
  for (Prediction& prediction : predictions) {
    if (prediction.frame) {
      prediction.frame = as_scored(nested, *std::move(prediction.frame));
    }
  }
  return evaluate(gold, predictions, obstacles, types);
}

/// Gold rows, read as one ontology and each row's own lists have them mean.
class GoldRows {
 public:
  /// `ontology` is a part of `model`.
  GoldRows(std::vector<Record> rows, const Ontology& ontology, const Ontology& model, Nested nested)
      : rows_(std::move(rows)),
        nested_(nested),
        validator_(ontology, EmptyLists::allowed, model),
        obstacles_(rows_.size()) {
    keep_labels_within(ontology, rows_);
    place_in_domains(ontology, rows_);
  }

  const std::vector<Record>& rows() const { return rows_; }

  /// Resolves the synonyms of a row, finds any obstacle to getting it right, and gives its
  /// validator. `only` makes no row inexpressible. Throws InputError if the row's lists are
  /// unusable.
  Validator prepare(std::size_t row) try {
    Validator validator = validator_.with({.lists = rows_[row].lists});
    resolve_synonyms(rows_[row], validator);
    obstacles_[row] = why_inexpressible(rows_[row], validator);
    if (obstacles_[row] && nested_ != Nested::keep) {
      Record flat = rows_[row];
      flat.frame = as_scored(nested_, std::move(flat.frame));
      obstacles_[row] = why_inexpressible(flat, validator);
    }
    return validator;
  } catch (const OntologyError& error) {
    throw unusable_options(error);
  }

  /// For a row that has been prepared, and that a model cuts into `tokens`.
  void check_spans(std::size_t row, const Utterance& tokens, const Validator& validator) {
    if (!obstacles_[row]) {
      obstacles_[row] = why_unspannable(rows_[row], tokens, validator);
    }
  }

  /// Calls `visit` with each row's place. Any InputError adds to `problems`.
  template <typename Visit>
  void for_each(std::vector<Problem>& problems, const Visit& visit) {
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      try {
        visit(row);
      } catch (const InputError& error) {
        problems.push_back({Problem::Severity::error, rows_[row].place, error.what()});
      }
    }
  }

  Evaluation score(const Predictions& predictions, Measure measure) const {
    return evaluate_as(nested_, rows_, predictions, &obstacles_,
                       measure == Measure::exact ? nullptr : &validator_.ontology());
  }

 private:
  std::vector<Record> rows_;
  Nested nested_;
  Validator validator_;
  Obstacles obstacles_;
};

}  // namespace

Evaluation evaluate_model(std::vector<Record> gold, const std::filesystem::path& model,
                          const ModelRun& run, std::vector<Problem>& problems) {
  const TensorFile file = TensorFile::load(model);
  const ModelInfo info = ModelInfo::read(file);
  const Engine engine(info, file.tensors, run.options, Placement::of(run.options));
  GoldRows rows(std::move(gold),
                in_language_of(info.ontology, run.options.ontology.value_or(info.ontology)),
                info.ontology, run.nested);
  const std::vector<Request> requests = requests_of(rows.rows());
  std::vector<Answer> answers = predict(engine, requests, run);

  Predictions predictions(requests.size());
  Tally invalid;
  rows.for_each(problems, [&](std::size_t row) {
    const Validator validator = rows.prepare(row);
    if (const auto* error = std::get_if<InputError>(&answers[row])) {
      throw *error;
    }
    Prediction& prediction = predictions[row] = std::get<Prediction>(std::move(answers[row]));
    if (run.unconstrained) {
      invalid.add(prediction.malformed ||
                  !validator.check(prediction.frame.value_or(Frame()), requests[row].text).empty());
    }
    rows.check_spans(row, engine.tokenize(requests[row]), validator);
  });
  Evaluation evaluation = rows.score(predictions, run.measure);
  evaluation.invalid = invalid;
  if (run.checks_invariance) {
    evaluation.invariance = check_invariance(
        engine, rows.rows(), Phrases(language_of(info.ontology, rows.rows())), run.threads);
  }
  evaluation.device = engine.devices().describe();
  return evaluation;
}

Evaluation evaluate_predictions(std::vector<Record> gold, const Predictions& predictions,
                                const std::optional<Ontology>& ontology,
                                std::vector<Problem>& problems, Measure measure, Nested nested) {
  if (ontology) {
    GoldRows rows(std::move(gold), *ontology, {}, nested);
    rows.for_each(problems, [&](std::size_t row) { rows.prepare(row); });
    return rows.score(predictions, measure);
  }
  Ontology predicted;
  for (const Prediction& prediction : predictions) {
    const Frame frame = prediction.frame.value_or(Frame());
    for_each_intent(frame, [&](const Domain& domain, const Intent& intent) {
      find_or_add(find_or_add(predicted.domains, domain.name).intents, intent.name);
    });
  }
  place_in_domains(predicted, gold);
  keep_labels_within({}, gold);
  return evaluate_as(nested, std::move(gold), predictions, nullptr,
                     measure == Measure::exact ? nullptr : &predicted);
}

}  // namespace espalier

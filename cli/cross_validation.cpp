#include "cli/cross_validation.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>
#include <cstdlib>
#include <set>

#include "corpus/formats/inline_rows.h"
#include "corpus/induce.h"
#include "evaluation/folds.h"
#include "ontology/narrow.h"
#include "training/entry_points.h"

namespace espalier::cli {
namespace {

/// A folder that is removed with all that it holds.
class ScratchFolder {
 public:
  ScratchFolder() : name_(std::filesystem::temp_directory_path() / "espalier-XXXXXX") {
    if (mkdtemp(name_.data()) == nullptr) {
      throw Error("cannot make the temporary folder " + name_);
    }
  }
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(name_, ignored);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  std::filesystem::path path() const { return name_; }

 private:
  std::string name_;
};

/// Most rows are trained on several times, and their problems are reported once.
class FoldObserver final : public TrainingObserver {
 public:
  explicit FoldObserver(Report& report) : report_(report) {}

  void on_problems(const std::vector<Problem>& problems) override {
    for (const Problem& problem : problems) {
      if (seen_.insert(problem.place + problem.message).second) {
        report_.add(problem);
      }
    }
  }

  void on_message(const std::string& message) override { spdlog::debug("{}", message); }

 private:
  Report& report_;
  std::set<std::string> seen_;
};

}  // namespace

Evaluation cross_validate(const Corpus& corpus, int folds, TrainingOptions training,
                          const ModelRun& run, Report& report) {
  const std::vector<Record>& rows = corpus.records;
  if (rows.empty()) {
    throw Error("--folds scores labelled rows, and the data has only templates");
  }
  const std::vector<int> fold_of = assign_folds(rows, folds, training.seed);
  const ScratchFolder scratch;
  training.out = scratch.path() / "fold.safetensors";
  training.entities = corpus.entities;
  FoldObserver observer(report);
  Predictions predictions(rows.size());
  std::vector<Tally> scores;
  for (int fold = 0; fold < folds; ++fold, ++training.seed) {
    std::vector<Record> learnt;
    std::vector<Record> tested;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      (fold_of[row] == fold ? tested : learnt).push_back(rows[row]);
    }
    from_torch_library<TorchTraining>("cross-validation").train(learnt, {}, training, observer);
    const Evaluation own = evaluate_model(tested, training.out, run, report);
    auto prediction = own.predictions.begin();
    for (std::size_t row = 0; row < rows.size(); ++row) {
      predictions[row] = fold_of[row] == fold ? *prediction++ : predictions[row];
    }
    scores.push_back(own.accuracy.all);
    spdlog::info("fold {} of {}: {:.2f}% of {} rows", fold + 1, folds, scores.back().percent(),
                 tested.size());
  }
  // Each fold may have had an ontology of its own.
  std::optional<Ontology> whole = training.ontology;
  if (!whole && training.init.empty()) {
    whole = induce(rows, corpus.entities);
  } else if (!whole) {
    const Ontology last = Parser(training.out, run.options).ontology();
    std::vector<Record> placed = rows;
    place_in_domains(last, placed);
    whole = grow(last, induce(placed, corpus.entities));
  }
  Evaluation all = evaluate_predictions(rows, predictions, without_templates(*whole), report);
  all.folds = std::move(scores);
  return all;
}

}  // namespace espalier::cli

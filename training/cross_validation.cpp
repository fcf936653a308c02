#include <cstdlib>

#include "corpus/formats/inline_rows.h"
#include "corpus/induce.h"
#include "evaluation/folds.h"
#include "ontology/narrow.h"
#include "training/entry_points.h"

namespace espalier {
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

}  // namespace

Evaluation cross_validate(const Corpus& corpus, int folds, TrainingOptions training,
                          const ModelRun& run, FoldObserver& observer) {
  const std::vector<Record>& rows = corpus.records;
  if (rows.empty()) {
    throw Error("--folds scores labelled rows, and the data has only templates");
  }
  const std::vector<int> fold_of = assign_folds(rows, folds, training.seed);
  const ScratchFolder scratch;
  training.out = scratch.path() / "fold.safetensors";
  training.entities = corpus.entities;
  std::vector<Problem> problems;
  Predictions predictions(rows.size());
  std::vector<Tally> scores;
  for (int fold = 0; fold < folds; ++fold, ++training.seed) {
    std::vector<Record> learnt;
    std::vector<Record> tested;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      (fold_of[row] == fold ? tested : learnt).push_back(rows[row]);
    }
    train(learnt, {}, training, observer);
    const Evaluation own = evaluate_model(tested, training.out, run, problems);
    observer.on_problems(std::exchange(problems, {}));
    auto prediction = own.predictions.begin();
    for (std::size_t row = 0; row < rows.size(); ++row) {
      predictions[row] = fold_of[row] == fold ? *prediction++ : predictions[row];
    }
    scores.push_back(own.accuracy.all);
    observer.on_fold(fold, scores.back());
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
  Evaluation all =
      evaluate_predictions(rows, predictions, without_templates(*whole), problems, run.measure);
  observer.on_problems(problems);
  all.folds = std::move(scores);
  return all;
}

}  // namespace espalier

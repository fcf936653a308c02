#include "training/finishing.h"

#include <fmt/format.h>
#include <algorithm>

#include "augment/foreign_words.h"
#include "augment/sample.h"
#include "evaluation/invariance.h"
#include "io/strings.h"
#include "training/known_words.h"

namespace espalier {
namespace {

constexpr std::size_t invariance_rows = 500;

}  // namespace

void fit_confidence(ModelInfo& info, Trained early, Trained last, const DevSet& dev,
                    const HeldOutTemplates& templates, const Ontology* earlier,
                    TrainingObserver& observer) {
  const auto with_known_words = [&](Trained trained) {
    ModelInfo knowing = info;
    knowing.known_words = learn_known_words(trained.data, info, earlier);
    knowing.known_words.similar = similar_words(knowing, trained.weights);
    return knowing;
  };
  std::mt19937_64 random(early.data.size());
  std::vector<Record> rows = with_foreign_words(
      early.data.rows(), info.ontology, dictionary_of(info), novelty_of(early.data), random);
  std::vector<std::string> parts = {fmt::format("{} rows with foreign words", rows.size())};
  if (templates.count > 0) {
    parts.insert(parts.begin(),
                 fmt::format("{} rows of held-out templates", templates.rows.size()));
    rows.insert(rows.end(), templates.rows.begin(), templates.rows.end());
  }
  if (!dev.empty()) {
    parts.insert(parts.begin(), fmt::format("{} dev rows", dev.rows().size()));
  }

  ModelInfo fitted = with_known_words(early);
  const auto [before, after] = dev.calibrate(fitted, early.weights, rows);
  observer.on_message(
      fmt::format("calibrating on {} takes the confidence's error there from {:.3f} to {:.3f}",
                  join(parts, " and "), before, after));
  info.known_words =
      &early.data == &last.data ? fitted.known_words : with_known_words(last).known_words;
  info.calibrations = fitted.calibrations;
}

void report_invariance(const Engine& engine, const TrainingData& data, TrainingObserver& observer) {
  for (const Invariance& found :
       check_invariance(engine, spread_sample(data.rows(), invariance_rows), data.phrases(), 1)) {
    observer.on_message("on its own rows, " + describe(found));
  }
}

}  // namespace espalier

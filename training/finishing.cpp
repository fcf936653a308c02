#include "training/finishing.h"

#include <fmt/format.h>
#include <algorithm>

#include "augment/foreign_words.h"
#include "augment/sample.h"
#include "evaluation/invariance.h"
#include "io/strings.h"
#include "training/early_exit.h"
#include "training/known_words.h"

namespace espalier {
namespace {

constexpr std::size_t invariance_rows = 500;

/// `searched` are `rows` as `info` reads them now.
std::optional<EarlyExit> fit_early_exit(ModelInfo info, const StoredTensors& weights,
                                        const DevSet& dev, const std::vector<Record>& rows,
                                        std::span<const JudgedRow> searched,
                                        TrainingObserver& observer) {
  const auto judge_at = [&](double threshold) {
    info.early_exit = {threshold};
    return judge(dev.engine(info, weights), rows);
  };
  const std::optional<ChosenExit> chosen = choose_early_exit(searched, info.calibrations, judge_at);
  if (!chosen) {
    observer.on_message(
        fmt::format("the model gets no early exit, since {} rows do not show its drafts to be as "
                    "good as a search",
                    searched.size()));
    return std::nullopt;
  }
  observer.on_message(fmt::format("{} of those {} rows leave early, at a threshold of {}",
                                  chosen->drafted, searched.size(), chosen->exit.threshold));
  return chosen->exit;
}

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

  rows.insert(rows.begin(), dev.rows().begin(), dev.rows().end());

  ModelInfo fitted = with_known_words(early);
  const std::vector<JudgedRow> judged = judge(dev.engine(fitted, early.weights), rows);
  fitted.calibrations = fit_calibrations(judged);
  observer.on_message(
      fmt::format("calibrating on {} takes the confidence's error there from {:.3f} to {:.3f}",
                  join(parts, " and "), calibration_error(judged, {}),
                  calibration_error(judged, fitted.calibrations)));
  if (info.has_drafts()) {
    info.early_exit = fit_early_exit(fitted, early.weights, dev, rows, judged, observer);
  }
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

#pragma once

#include "training/plan.h"
#include "training/selection.h"
#include "training/trainer.h"

// What training does once the weights are settled.
namespace espalier {

/// A model's weights, and what they have been trained on.
struct Trained {
  const StoredTensors& weights;
  const TrainingData& data;
};

/// Gives `info` its known words, its calibrations and any early exit. `early` has met neither `dev`
/// nor `templates`, and is what the confidence is fitted to. `earlier` is as `learn_known_words`
/// has it.
void fit_confidence(ModelInfo& info, Trained early, Trained last, const DevSet& dev,
                    const HeldOutTemplates& templates, const Ontology* earlier,
                    TrainingObserver& observer);

/// Logs how many frames change when some of the model's own rows are dressed in ways that must not
/// matter.
void report_invariance(const Engine& engine, const TrainingData& data, TrainingObserver& observer);

}  // namespace espalier

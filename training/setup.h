#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plugins/registry.h"
#include "training/config.h"
#include "training/earlier_model.h"
#include "training/teacher.h"
#include "training/trainer.h"

namespace espalier {

/// How a run is to train, and what it starts from.
struct TrainingSetup {
  const Plugin* plugin = nullptr;
  TrainingConfig config = {};
  std::optional<EarlierModel> earlier = std::nullopt;
  TeacherLabels taught = {};
  /// Anyone who has a model can read its rows, so the user's own join them only on request.
  bool keeps_own_rows = false;
};

/// The one order of precedence: the defaults, then the preset or the model that is fine-tuned, then
/// the recipe, then the user. What was chosen adds to `log`. `options.encoder` is no path. Throws
/// Error and its kinds, and for a bad setting does so before any slow work.
TrainingSetup choose_setup(const std::vector<Record>& rows, const TrainingOptions& options,
                           const Registry& registry, std::vector<std::string>& log);

/// The plugins that `options` can use. If its encoder is a path, that becomes the plugin's name.
Registry registry_for(TrainingOptions& options);

}  // namespace espalier

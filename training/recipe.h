#pragma once

#include <string>
#include <vector>

#include "plugins/plugin.h"
#include "records/record.h"
#include "training/teacher.h"
#include "training/trainer.h"

namespace espalier {

/// Whether the option `name` settles what weights a model of `plugin` has, or what they mean.
bool is_size_option(const std::string& name, const Plugin& plugin);

/// What training has chosen for itself.
struct Recipe {
  bool from_base = false;
  /// Each NAME=VALUE. The user's own settings win over them.
  std::vector<std::string> settings = {};
};

/// As far as `options` leave the choice, what suits `rows`, the taught ones and the templates.
/// Adds the reasons to `log`.
Recipe choose_recipe(const std::vector<Record>& rows, const Teaching& teaching,
                     const Plugin& plugin, const TrainingOptions& options,
                     std::vector<std::string>& log);

void follow(const Recipe& recipe, TrainingOptions& options);

}  // namespace espalier

#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/model_info.h"
#include "plugins/plugin.h"

namespace espalier {

/// The options of the decoder and the trainer, which every model has besides its plugin's.
std::span<const OptionSpec> core_options();

/// The core options that `format` lacked and whose defaults would change a model, at the values
/// that its models have in effect.
Options options_after_format(int format);

/// `options`, with the default of each core or plugin option that it lacks.
Options with_defaults(Options options, const Plugin& plugin);

/// The options that `plugin` gets for the model of `info`. Throws ModelError if it does not read
/// that version of the weights.
Options options_for(const ModelInfo& info, const Plugin& plugin);

/// The defaults with a preset applied: the plugin's first, if `name` is empty. Throws Error.
Options preset_options(const Plugin& plugin, const std::string& name);

/// Applies one NAME=VALUE. Throws Error if there is no such option.
void apply_setting(std::string_view setting, Options& options);

}  // namespace espalier

#include "training/fingerprint.h"

#include <algorithm>
#include <map>

#include "io/json.h"
#include "io/strings.h"
#include "model/settings.h"

// The lists here are those of format 1's release. Adding to one would strand its checkpoints.
namespace espalier {
namespace {

constexpr std::string_view first_metadata =
    "frame_calibration intent_calibration kept_rows label_counts ontology options plugin "
    "pretrained stop_penalty tokenizer_version values vocabulary weights_version";

constexpr std::string_view first_core_options =
    "batch clip dropout embedding_rate feed_forward heads init_rate keep_rows learning_rate "
    "max_words min_count mixed_precision optimizer pretrained_dropout pretrained_layers "
    "pretrained_rate rare_count select_on storage swap warmup weight_decay word_dropout";

const std::map<std::string, std::string_view> first_plugin_options = {
    {"birgat", "affixes cross graph items layers lstm pairs width"},
    {"slclf", "affixes classifier cross graph items label_count layers lstm pairs width"},
    {"relanet",
     "affixes dm_hlgt gats hidden hierarchy label_count layers matching pairs relation stat_dep "
     "steps strong weak width window"}};

bool lists(std::string_view names, std::string_view name) {
  return std::ranges::count(split(names, ' '), name) > 0;
}

/// Whether Espalier itself has gained `option` since then. Nothing is known of others' plugins.
bool is_later(const std::string& option, const std::string& plugin) {
  if (lists(first_core_options, option)) {
    return false;
  }
  const auto bundled = first_plugin_options.find(plugin);
  return bundled != first_plugin_options.end()
             ? !lists(bundled->second, option)
             : std::ranges::count(core_options(), option, &OptionSpec::name) > 0;
}

}  // namespace

std::string run_fingerprint(ModelInfo info, const Options& defaults, const RunSettings& run) {
  Options unchanged = options_after_format(1);
  unchanged.values.insert(defaults.values.begin(), defaults.values.end());
  for (const auto& [option, value] : unchanged.values) {
    const auto given = info.options.values.find(option);
    if (given != info.options.values.end() && given->second == value &&
        is_later(option, info.plugin)) {
      info.options.values.erase(given);
    }
  }
  std::map<std::string, std::string> metadata = info.with({}).metadata;
  std::erase_if(metadata, [](const auto& entry) { return !lists(first_metadata, entry.first); });
  const Json identity = {metadata, run.data, run.compose, run.seed, run.epochs, run.minutes};
  return digest(identity.dump());
}

}  // namespace espalier

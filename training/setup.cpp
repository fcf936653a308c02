#include "training/setup.h"

#include <fmt/format.h>

#include "espalier/parser.h"
#include "training/recipe.h"

namespace espalier {
namespace {

constexpr const char* default_encoder = "birgat";

const Plugin& plugin_for(const TrainingOptions& options, const std::optional<EarlierModel>& earlier,
                         const Registry& registry) {
  if (earlier && !options.encoder.empty() && options.encoder != earlier->info.plugin) {
    throw Error(fmt::format("--encoder names {}, but the model that --init names has {}",
                            options.encoder, earlier->info.plugin));
  }
  const std::string name = earlier ? earlier->info.plugin : options.encoder;
  return registry.find(name.empty() ? default_encoder : name);
}

/// Why `base` cannot be the network that the user and the preset ask for, or nothing if it can.
std::string clash_with(const ModelInfo& base, const Plugin& plugin, const std::string& preset,
                       Options user) {
  if (plugin.name != base.plugin) {
    return "the model base has the encoder " + base.plugin;
  }
  user.values.merge(preset_settings(plugin, preset).values);
  for (Options own = base.options_for(plugin); const auto& [name, value] : user.values) {
    if (is_size(name, plugin) && own.values[name] != value) {
      return fmt::format("the model base has {}={}", name, own.values[name]);
    }
  }
  return {};
}

std::optional<EarlierModel> base_if_it_suits(const DataProfile& data, const Plugin& plugin,
                                             const TrainingOptions& options, const Options& user,
                                             std::vector<std::string>& log) {
  std::string obstacle =
      "the model base is not installed (for Python, it is in the espalier_train wheel)";
  if (const std::filesystem::path file = Parser::bundled_model("base"); exists(file)) {
    EarlierModel base = EarlierModel::load(file);
    obstacle = clash_with(base.info, plugin, options.preset, user);
    obstacle = obstacle.empty() ? why_not_base(data, base.info) : obstacle;
    if (obstacle.empty()) {
      log.emplace_back(
          "starting from the model base, which suits little English data; --init none starts from "
          "scratch");
      return base;
    }
  }
  log.push_back("starting from scratch, since " + obstacle);
  return std::nullopt;
}

/// A base lends only its sizes, since it had far more rows than it will be fine-tuned on. No
/// model lends the rate at which it was fine-tuned itself.
void inherit_settings(const EarlierModel& earlier, const Plugin& plugin, TrainingConfig& config) {
  for (const auto& [name, value] : earlier.info.options.values) {
    try {
      if (earlier.is_base() ? is_size(name, plugin) : name != "init_rate") {
        config.apply({{{name, value}}});
      }
    } catch (const Error&) {
      continue;  // A model may hold a setting that is gone, or a value that nothing read.
    }
  }
  config.network.rule_evidence = true;
}

void log_choices(const DataProfile& data, const Options& before, const Options& after,
                 const Options& user, std::vector<std::string>& log) {
  if (data.messages) {
    log.emplace_back(
        "the rows look like messages rather than commands, so the model will take each utterance "
        "as one request, which \"not\" does not cancel; --compose 0.3 trains it as for commands");
  }
  std::string chosen;
  for (const auto& [name, value] : after.values) {
    if (value != before.values.at(name) && !user.values.contains(name)) {
      chosen += fmt::format(" {}={}", name, value);
    }
  }
  if (!chosen.empty()) {
    log.push_back(fmt::format("for {} rows and {} templates, choosing --set{}", data.rows,
                              data.templates, chosen));
  }
}

}  // namespace

TrainingSetup choose_setup(const std::vector<Record>& rows, const TrainingOptions& options,
                           const Registry& registry, std::vector<std::string>& log) {
  const Options user = parse_settings(options.settings);
  TrainingSetup setup{.keeps_own_rows = user.values.contains("keep_rows")};
  std::optional<EarlierModel>& earlier = setup.earlier;
  if (!options.init.empty()) {
    earlier = EarlierModel::load(options.init);
  }
  const Plugin& plugin = *(setup.plugin = &plugin_for(options, earlier, registry));
  TrainingConfig& config = setup.config = TrainingConfig(plugin, options.preset);
  TrainingConfig(config).apply(user);  // Only to refuse a bad setting now.

  if (!options.teacher.empty()) {
    setup.taught = ask_teacher(options, rows);
  }
  std::optional<DataProfile> data;
  if (options.uses_recipe && (!earlier || earlier->is_base())) {
    data = profile_of(rows, setup.taught, options, user);
  }
  if (data && !earlier && options.may_use_base && options.pretrained.empty()) {
    earlier = base_if_it_suits(*data, plugin, options, user, log);
  }

  if (earlier) {
    inherit_settings(*earlier, plugin, config);
  }
  if (config.network.drafts && rows.size() < fewest_rows_to_draft &&
      !user.values.contains("drafts")) {
    config.network.drafts = false;
    log.push_back(fmt::format("the model loses its early exit, which takes {} rows to learn again",
                              fewest_rows_to_draft));
  }
  if (data) {
    const Options before = config.to_options();
    config = follow_recipe(config, *data, earlier.has_value());
    log_choices(*data, before, config.to_options(), user, log);
  } else if (options.uses_recipe) {
    config.held_out = held_out_share(rows.size());
  }
  config.apply(user);
  return setup;
}

Registry registry_for(TrainingOptions& options) {
  Registry registry(options.plugins);
  if (options.encoder.ends_with(".so")) {
    options.encoder =
        registry.add(PluginFiles::of(options.plugins.emplace_back(options.encoder))).name;
  }
  return registry;
}

}  // namespace espalier

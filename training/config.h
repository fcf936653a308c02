#pragma once

#include <span>
#include <string>
#include <vector>

#include "augment/config.h"
#include "espalier/options.h"
#include "plugins/plugin.h"
#include "tensor/example.h"

namespace espalier {

/// What the core's part of a network is like. Parsing reads these too, from the model's options.
struct NetworkConfig {
  int heads = 4;
  int feed_forward = 2;
  bool copy_items = true;
  double dropout = 0;
  bool rule_evidence = true;
  bool boundaries = true;
  bool drafts = false;
  int boundary_width = 48;
  int boundary_affixes = 4096;
  int pretrained_layers = 48;
  bool pretrained_items = false;
  double pretrained_dropout = 0.1;
};

struct OptimizerConfig {
  /// For weight matrices, in place of AdamW.
  bool muon = true;
  double learning_rate = 6e-3;
  double embedding_rate = 2e-2;
  double pretrained_rate = 1.5e-4;
  double weight_decay = 0.01;
  double clip = 1;
};

/// All that `--set` can change. config.cpp has each setting's name, range and meaning.
struct TrainingConfig {
  /// The defaults.
  TrainingConfig() = default;
  /// Those of `plugin` too, and then a preset: its first, if `preset` is empty. Throws Error.
  explicit TrainingConfig(const Plugin& plugin, const std::string& preset = "");

  /// Throws Error for an unknown name, or a value that does not fit.
  void apply(const Options& settings);

  /// Every setting, as a model stores them and as a plugin gets them.
  Options to_options() const;

  NetworkConfig network;
  OptimizerConfig optimizer;
  AugmentConfig augment;
  WordDropout word_dropout = {.share = 0.05};
  /// The plugin's own, which only it can check.
  Options encoder;

  bool distinct_rows = false;
  double balance_intents = 0;
  int min_count = 2;
  double held_out = 0;
  double teacher_confidence = 0;
  bool selects_in_scope = false;

  int batch = 128;
  int min_steps = 400;
  double warmup = 0.05;
  double average = 0;
  double init_rate = 0.2;
  bool mixed_precision = true;

  int keep_rows = 0;
  bool is_base = false;
  bool stores_half = true;
};

/// Each of `settings` is NAME=VALUE, and the last of a name holds. Throws Error.
Options parse_settings(std::span<const std::string> settings);

/// What a preset of `plugin` sets: its first, if `name` is empty. Throws Error.
Options preset_settings(const Plugin& plugin, const std::string& name);

inline Options preset_options(const Plugin& plugin, const std::string& preset) {
  return TrainingConfig(plugin, preset).to_options();
}

/// Whether the setting `name` settles what weights a model of `plugin` has, or what they mean.
bool is_size(const std::string& name, const Plugin& plugin);

/// One of the settings that every encoder has.
struct SettingHelp {
  std::string name;
  std::string default_value;
  std::string help;
  /// Whether it is among the few that most users need.
  bool common;
};

std::vector<SettingHelp> describe_settings();

}  // namespace espalier

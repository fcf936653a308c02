#include "training/config.h"

#include <fmt/format.h>
#include <algorithm>
#include <ranges>
#include <set>
#include <variant>

#include "io/quoting.h"
#include "io/strings.h"
#include "io/suggestions.h"

namespace espalier {
namespace {

template <typename Value>
struct Number {
  Value& value;
  double least;
  double most;

  void read(const Options& settings, const std::string& name) const {
    if constexpr (std::is_integral_v<Value>) {
      value = static_cast<Value>(
          settings.integer(name, static_cast<Value>(least), static_cast<Value>(most)));
    } else {
      value = settings.number(name, least, most);
    }
  }
  std::string print() const { return fmt::to_string(value); }
};

/// A choice between two words.
struct Flag {
  bool& value;
  const char* on = "true";
  const char* off = "false";

  void read(const Options& settings, const std::string& name) const {
    value = settings.choice(name, fmt::format("{}|{}", on, off)) == on;
  }
  std::string print() const { return value ? on : off; }
};

/// A field of one TrainingConfig, under the name that users know it by.
struct Setting {
  const char* name;
  std::variant<Number<int>, Number<double>, Flag> field;
  const char* help;

  std::string print() const {
    return std::visit([](const auto& typed) { return typed.print(); }, field);
  }
};

/// Those that most users need.
std::vector<Setting> common_settings(TrainingConfig& config) {
  AugmentConfig& augment = config.augment;
  return {
      {"dropout", Number{config.network.dropout, 0, 0.9}, "dropout after each block"},
      {"swap", Number{augment.swap, 0, 1},
       "the share of slot values that each epoch swaps for those of other rows"},
      {"rare_count", Number{config.word_dropout.rare, 0, 1e6},
       "a word that occurs this often is unknown in half of its other uses"},
      {"compose", Number{augment.compose, 0, 10},
       "joined rows for each real one, as --compose sets"},
      {"made_speech", Number{augment.speech, 0, 10},
       "scales the negations, corrections and other synthetic speech; 0 turns all off"},
      {"template_rows", Number{augment.template_rows, 0, 10'000},
       "rows that each epoch draws from each template"},
      {"balance_intents", Number{config.balance_intents, 0, 1},
       "from 0 to 1, how far each epoch repeats rare intents to match the commonest"},
      {"held_out", Number{config.held_out, 0, 0.5},
       "without --dev, the share of rows and templates to calibrate on before they are learnt"},
      {"batch", Number{config.batch, 1, 4096},
       "utterances in a step, and at most a fortieth of the data"},
      {"learning_rate", Number{config.optimizer.learning_rate, 0, 1}, "the peak rate"},
      {"init_rate", Number{config.init_rate, 0, 1},
       "the share of the peak rates at which --init trains; at 0, only a new first stage learns"},
      {"keep_rows", Number{config.keep_rows, 0, 1 << 20},
       "training rows to store in the model, for --init to rehearse"},
  };
}

std::vector<Setting> network_settings(NetworkConfig& network) {
  return {
      {"heads", Number{network.heads, 1, 64}, "attention heads"},
      {"feed_forward", Number{network.feed_forward, 1, 16},
       "the feed-forward blocks' width, as a multiple of the model's"},
      {"copy_items", Flag{network.copy_items},
       "whether the decoder selects intents and slots by the encoder's vectors"},
      {"rule_evidence", Flag{network.rule_evidence},
       "whether the model sees what lists, patterns and types match"},
      {"boundaries", Flag{network.boundaries},
       "whether a small tagger cuts an utterance into requests; needs compose above 0"},
      {"drafts", Flag{network.drafts},
       "whether that tagger also drafts frames, so that easy requests need no search"},
      {"boundary_width", Number{network.boundary_width, 1, 1024},
       "the width of the boundary tagger's embeddings, and of each direction of its BiLSTM"},
      {"boundary_affixes", Number{network.boundary_affixes, 1, 1 << 20},
       "its vectors for hashed beginnings and endings of words"},
      {"pretrained_layers", Number{network.pretrained_layers, 0, 48},
       "how many layers of --pretrained to use, at most; 0 takes only word vectors"},
      {"pretrained_items", Flag{network.pretrained_items},
       "whether --pretrained also reads items' names and descriptions"},
      {"pretrained_dropout", Number{network.pretrained_dropout, 0, 0.9},
       "dropout within the layers of --pretrained"},
  };
}

std::vector<Setting> data_settings(TrainingConfig& config) {
  using enum RowSource;
  AugmentConfig& augment = config.augment;
  const auto share_of = [&](RowSource kind) {
    return Number{augment.speech_shares.at(kind), 0, 1};
  };
  return {
      {"word_dropout", Number{config.word_dropout.share, 0, 0.9},
       "the share of words that training treats as unknown"},
      {"min_count", Number{config.min_count, 1, 1 << 20},
       "how often a word must occur to get a vector"},
      {"distinct_rows", Flag{config.distinct_rows},
       "whether rows that repeat or join others are cut down to distinct requests"},
      {"teacher_confidence", Number{config.teacher_confidence, 0, 1},
       "the least confidence at which a label of --teacher is taken"},
      {"blend", Number{augment.blend, 0, 1},
       "the share of slotless rows that each epoch mixes with one of the same intent"},
      {"made_lists", Number{augment.synthetic_lists, 0, 1},
       "the share of rows that each epoch gives a synthetic list, or a new entry"},
      {"listed_values", Number{augment.listed_values, 0, 1},
       "how often training puts a value in a list that requests will fill"},
      {"spoken_rows", Number{augment.spoken_rows, 0, 1},
       "the share of rows that lose their punctuation and get numbers in words"},
      {"made_slips", Number{augment.slips, 0, 1},
       "the share of rows that get a recogniser's or a typist's slip, if made_speech is on"},
      {"real_words", Number{augment.real_words, 0, 1},
       "of the words that templates make up for a span, the share that exist"},
      {"tricky_names", Number{augment.tricky_names, 0, 1},
       "of those names, the share with a list's entry or a small first word"},
      {"made_shared_verbs", share_of(shared_verb), "as in: turn off the kettle and the lamp"},
      {"made_shared_objects", share_of(shared_object), "as in: turn on the lamp and dim it"},
      {"made_negations", share_of(negation), "as in: don't turn on the lamp"},
      {"made_contrasts", share_of(contrast), "as in: turn on the lamp but not the fan"},
      {"made_exceptions", share_of(exception), "as in: turn off all the lights but the hall's"},
      {"made_corrections", share_of(correction), "as in: set the fan to three, no, four"},
      {"made_cancellations", share_of(cancellation), "as in: lock up, oh never mind"},
      {"made_reports", share_of(reported), "as in: she told me to lock the door"},
      {"made_questions", share_of(question), "as in: did you lock the door"},
      {"made_conditions", share_of(condition), "as in: unlock the doors when I park"},
      {"made_quotations", share_of(quotation), "as in: text Anne no, turn it off"},
      {"made_small_talk", share_of(small_talk), "as in: hello, how are you"},
      {"made_disfluencies", share_of(disfluency), "as in: turn on, um, turn on the the lamp"},
      {"made_asides", share_of(aside), "as in: turn on the lamp in this place"},
  };
}

std::vector<Setting> run_settings(TrainingConfig& config) {
  OptimizerConfig& optimizer = config.optimizer;
  return {
      {"min_steps", Number{config.min_steps, 1, 1 << 20},
       "without --epochs, training goes past 10 epochs to make so many steps"},
      {"optimizer", Flag{optimizer.muon, "muon", "adamw"}, "for weight matrices: muon or adamw"},
      {"embedding_rate", Number{optimizer.embedding_rate, 0, 1},
       "the peak rate for embedding tables"},
      {"pretrained_rate", Number{optimizer.pretrained_rate, 0, 1},
       "the peak rate for the last layer of --pretrained"},
      {"weight_decay", Number{optimizer.weight_decay, 0, 1}, "decoupled weight decay"},
      {"clip", Number{optimizer.clip, 1e-3, 1e6}, "the gradient's norm, at most"},
      {"warmup", Number{config.warmup, 0, 0.9},
       "the share of training over which the rates rise; they then fall to 0"},
      {"average", Number{config.average, 0, 1},
       "the share of training, at its end, over which the weights are averaged"},
      {"mixed_precision", Flag{config.mixed_precision},
       "whether to train on bf16 products where the CPU has them, or TF32 on a GPU"},
      {"select_on", Flag{config.selects_in_scope, "in-scope", "all"},
       "the dev rows that choose the model: all or in-scope"},
      {"base", Flag{config.is_base},
       "whether --init takes only this model's weights, and not its ontology"},
      {"storage", Flag{config.stores_half, "f16", "f32"}, "the stored weights' type: f16 or f32"},
  };
}

std::vector<Setting> settings_in(TrainingConfig& config) {
  std::vector<Setting> all;
  for (const std::vector<Setting>& group :
       {common_settings(config), network_settings(config.network), data_settings(config),
        run_settings(config)}) {
    std::ranges::copy(group, std::back_inserter(all));
  }
  return all;
}

}  // namespace

TrainingConfig::TrainingConfig(const Plugin& plugin, const std::string& preset) {
  Options defaults;
  for (const OptionSpec& spec : plugin.options) {
    defaults.values.emplace(spec.name, spec.default_value);
  }
  // Applied as well, since a plugin may give one of the core's settings another default.
  apply(encoder = defaults);
  apply(preset_settings(plugin, preset));
}

void TrainingConfig::apply(const Options& settings) {
  const std::vector<Setting> core = settings_in(*this);
  for (const auto& entry : settings.values) {
    const std::string& name = entry.first;
    const auto setting = std::ranges::find(core, name, &Setting::name);
    if (setting != core.end()) {
      std::visit([&](const auto& field) { field.read(settings, name); }, setting->field);
    }
    if (encoder.values.contains(name)) {
      encoder.values[name] = entry.second;
    } else if (setting == core.end()) {
      const Options all = to_options();
      const auto known = std::views::keys(all.values);
      throw Error(fmt::format("there is no option {} (`espalier plugins` lists them){}",
                              quote(name), suggestion(name, {known.begin(), known.end()})));
    }
  }
}

Options TrainingConfig::to_options() const {
  Options all = encoder;
  for (TrainingConfig copy = *this; const Setting& setting : settings_in(copy)) {
    all.values[setting.name] = setting.print();
  }
  return all;
}

Options parse_settings(std::span<const std::string> settings) {
  Options parsed;
  for (const std::string& setting : settings) {
    const std::size_t equals = setting.find('=');
    if (equals == std::string::npos) {
      throw Error("a setting is NAME=VALUE, not " + quote(setting));
    }
    parsed.values[setting.substr(0, equals)] = setting.substr(equals + 1);
  }
  return parsed;
}

Options preset_settings(const Plugin& plugin, const std::string& name) {
  if (name.empty() && plugin.presets.empty()) {
    return {};
  }
  const Preset* preset = name.empty() ? plugin.presets.data() : find_named(plugin.presets, name);
  if (preset == nullptr) {
    const std::vector<std::string> known = names_of(plugin.presets);
    throw Error(fmt::format("{} has no preset {} (it has: {}){}", plugin.name, quote(name),
                            join(known, ", "), suggestion(name, known)));
  }
  const std::vector<std::string_view> words = split(preset->settings, ' ');
  return parse_settings(std::vector<std::string>(words.begin(), words.end()));
}

bool is_size(const std::string& name, const Plugin& plugin) {
  static const std::set<std::string> core = {
      "boundary_affixes", "boundary_width",   "copy_items", "feed_forward", "heads",
      "pretrained_items", "pretrained_layers"};
  return core.contains(name) || (name != "item_dropout" &&
                                 std::ranges::count(plugin.options, name, &OptionSpec::name) > 0);
}

std::vector<SettingHelp> describe_settings() {
  std::vector<SettingHelp> all;
  TrainingConfig defaults;
  const std::size_t common = common_settings(defaults).size();
  for (const Setting& setting : settings_in(defaults)) {
    all.push_back({setting.name, setting.print(), setting.help, all.size() < common});
  }
  return all;
}

}  // namespace espalier

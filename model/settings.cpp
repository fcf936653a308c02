#include "model/settings.h"

#include <fmt/format.h>
#include <array>

#include "espalier/ontology.h"
#include "io/quoting.h"
#include "io/strings.h"
#include "io/suggestions.h"

namespace espalier {

std::span<const OptionSpec> core_options() {
  static constexpr auto options = std::to_array<OptionSpec>({
      {"heads", "4", "attention heads"},
      {"feed_forward", "2", "the feed-forward blocks' width, as a multiple of the model's"},
      {"copy_items", "true",
       "whether the decoder selects intents and slots by the encoder's vectors"},
      {"dropout", "0", "dropout after each block"},
      {"word_dropout", "0.05", "the share of words that training treats as unknown"},
      {"rare_count", "0", "a word that occurs this often is unknown in half of its other uses"},
      {"swap", "0.15", "the share of slot values that each epoch swaps for those of other rows"},
      {"blend", "0",
       "the share of slotless rows that each epoch mixes with one of the same intent"},
      {"distinct_rows", "false",
       "whether rows that repeat or join others are cut down to distinct requests"},
      {"balance_intents", "0",
       "from 0 to 1, how far each epoch repeats rare intents to match the commonest"},
      {"compose", "0.3", "joined rows for each real one, unless --compose says"},
      {"rule_evidence", "true", "whether the model sees what lists, patterns and types match"},
      {"made_lists", "0.25",
       "the share of rows that each epoch gives a made-up list, or a new entry"},
      {"spoken_rows", "0.3",
       "the share of rows that lose their punctuation and get numbers in words"},
      {"boundaries", "true",
       "whether a small tagger cuts an utterance into requests; needs --compose"},
      {"boundary_width", "48", "the width of its embeddings, and of each direction of its BiLSTM"},
      {"boundary_affixes", "4096", "its vectors for hashed beginnings and endings of words"},
      {"template_rows", "30", "rows that each epoch draws from each template"},
      {"real_words", "0.6", "of the words that templates make up for a span, the share that exist"},
      {"tricky_names", "0", "of those names, the share with a list's entry or a small first word"},
      {"listed_values", "0.9", "how often training puts a value in a list that requests will fill"},
      {"made_speech", "1", "scales all of the next eleven, which are made rows for each real one"},
      {"made_shared_verbs", "0.08", "turn off the kettle and the lamp"},
      {"made_shared_objects", "0.05", "turn on the lamp and dim it"},
      {"made_negations", "0.05", "don't turn on the lamp"},
      {"made_contrasts", "0.05", "turn on the lamp but not the fan"},
      {"made_exceptions", "0.01", "turn off all the lights but the hall's"},
      {"made_corrections", "0.1", "set the fan to three, no, four"},
      {"made_cancellations", "0.03", "lock up, oh never mind"},
      {"made_reports", "0.03", "she told me to lock the door"},
      {"made_questions", "0.02", "did you lock the door"},
      {"made_disfluencies", "0.06", "turn on, um, turn on the the lamp"},
      {"made_asides", "0.04", "turn on the lamp in this place"},
      {"min_count", "2", "how often a word must occur to get a vector"},
      {"max_words", "50000", "the size of the vocabulary, at most"},
      {"batch", "128", "utterances in a step, and at most a fortieth of the data"},
      {"min_steps", "400", "without --epochs, training goes past 10 epochs to make so many steps"},
      {"optimizer", "muon", "for weight matrices: muon or adamw"},
      {"learning_rate", "6e-3", "the peak rate"},
      {"embedding_rate", "2e-2", "the peak rate for embedding tables"},
      {"init_rate", "0.2", "the share of the peak rates at which --init trains"},
      {"pretrained_rate", "1.5e-4", "the peak rate for the last layer of --pretrained"},
      {"pretrained_dropout", "0.1", "dropout within its layers"},
      {"pretrained_layers", "48",
       "how many of its layers to use, at most; 0 takes only word vectors"},
      {"pretrained_items", "false", "whether it also reads items' names and descriptions"},
      {"average", "0", "the share of training, at its end, over which the weights are averaged"},
      {"held_out", "0", "without --dev, the share of rows to calibrate on before they are learnt"},
      {"teacher_confidence", "0", "the least confidence at which a label of --teacher is taken"},
      {"weight_decay", "0.01", "decoupled weight decay"},
      {"warmup", "0.05", "the share of training over which the rates rise; they then fall to 0"},
      {"clip", "1", "the gradient's norm, at most"},
      {"mixed_precision", "true",
       "whether to train on bf16 products where the CPU has them, or TF32 on a GPU"},
      {"select_on", "all", "the dev rows that choose the model: all or in-scope"},
      {"keep_rows", "0", "training rows to store in the model, for --init to rehearse"},
      {"base", "false", "whether --init takes only this model's weights, and not its ontology"},
      {"storage", "f16", "the stored weights' type: f16 or f32"},
  });
  return options;
}

Options options_after_format(int format) {
  Options options;
  if (format < 2) {
    options.values.insert({{"rule_evidence", "false"}, {"made_lists", "0"}, {"spoken_rows", "0"}});
  }
  if (format < 3) {
    options.values.insert({{"boundaries", "false"}, {"made_speech", "0"}});
  }
  if (format < 4) {
    options.values.insert({{"real_words", "0"},
                           {"listed_values", "0"},
                           {"pretrained_items", "false"},
                           {"base", "false"}});
  }
  return options;
}

Options with_defaults(Options options, const Plugin& plugin) {
  for (const auto specs : {plugin.options, core_options()}) {
    for (const OptionSpec& spec : specs) {
      options.values.emplace(spec.name, spec.default_value);
    }
  }
  return options;
}

Options options_for(const ModelInfo& info, const Plugin& plugin) {
  if (plugin.weights_version != info.weights_version) {
    throw ModelError(fmt::format(
        "the model has version {} of {}'s weights, and {} reads version {}", info.weights_version,
        plugin.name, plugin.files.shown().string(), plugin.weights_version));
  }
  return with_defaults(info.options, plugin);
}

Options preset_options(const Plugin& plugin, const std::string& name) {
  Options options = with_defaults({}, plugin);
  if (name.empty() && plugin.presets.empty()) {
    return options;
  }
  const Preset* preset = name.empty() ? plugin.presets.data() : find_named(plugin.presets, name);
  if (preset == nullptr) {
    const std::vector<std::string> known = names_of(plugin.presets);
    throw Error(fmt::format("{} has no preset {} (it has: {}){}", plugin.name, quote(name),
                            join(known, ", "), suggestion(name, known)));
  }
  for (const std::string_view setting : split(preset->settings, ' ')) {
    apply_setting(setting, options);
  }
  return options;
}

void apply_setting(std::string_view setting, Options& options) {
  const std::size_t equals = setting.find('=');
  if (equals == std::string_view::npos) {
    throw Error("a setting is NAME=VALUE, not " + quote(setting));
  }
  const std::string name(setting.substr(0, equals));
  if (!options.values.contains(name)) {
    std::vector<std::string> known;
    known.reserve(options.values.size());
    for (const auto& [option, value] : options.values) {
      known.push_back(option);
    }
    throw Error(fmt::format("there is no option {} (`espalier plugins` lists them){}", quote(name),
                            suggestion(name, known)));
  }
  options.values[name] = setting.substr(equals + 1);
}

}  // namespace espalier

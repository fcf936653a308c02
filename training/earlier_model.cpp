#include "training/earlier_model.h"

#include <fmt/format.h>
#include <algorithm>
#include <set>

#include "engine/boundaries/boundary_tagger.h"
#include "grammar/inventory.h"
#include "io/strings.h"
#include "model/settings.h"
#include "records/record_json.h"
#include "training/recipe.h"
#include "training/rows.h"

namespace espalier {
namespace {

std::vector<std::string> keys_of(const ModelInfo& info) {
  return Inventory(info.ontology, {}).item_keys();
}

/// The keys of the items that `one` has and `other` lacks.
std::vector<std::string> items_only_in(const ModelInfo& one, const ModelInfo& other) {
  const std::vector<std::string> others = keys_of(other);
  const std::set<std::string> known(others.begin(), others.end());
  std::vector<std::string> own = keys_of(one);
  std::erase_if(own, [&](const std::string& key) { return known.contains(key); });
  return own;
}

/// The new model's, as the earlier one and `settings` make them.
Options options_after(const TensorFile& file, Options options, const Plugin& plugin,
                      const std::vector<std::string>& settings) {
  if (options.flag("base")) {
    // It was trained on far more rows than it will be fine-tuned on.
    std::erase_if(options.values,
                  [&](const auto& option) { return !is_size_option(option.first, plugin); });
  }
  for (const auto& [name, value] : options_after_format(file.version()).values) {
    // A new boundary tagger needs more rows than fine-tuning mostly has.
    if (name != "boundaries") {
      options.values.erase(name);
    }
  }
  options = with_defaults(options, plugin);
  const std::string layers = options.values["pretrained_layers"];
  for (const std::string& setting : settings) {
    apply_setting(setting, options);
  }
  if (options.values["pretrained_layers"] != layers) {
    throw Error("--set cannot change the pretrained_layers of the model that --init names");
  }
  return options;
}

}  // namespace

EarlierModel load_earlier(const TrainingOptions& options, const Registry& registry,
                          TokenizerVersion latest, ModelInfo& info) {
  TensorFile file = TensorFile::load(options.init);
  const ModelInfo stored = ModelInfo::read(file);
  info = stored;
  info.options = options_after(file, stored.options, registry.find(info.plugin), options.settings);
  // The earlier model is built with the new sizes, so that a change to one is found out.
  EarlierModel earlier{info, std::move(file.tensors)};
  for (const char* name : {"rule_evidence", "boundaries", "base"}) {
    earlier.info.options.values[name] = stored.options.values.at(name);
  }
  // A tagger of another size starts afresh.
  if (stored.has_boundary_tagger() && !BoundaryLayout(stored).has_sizes_of(BoundaryLayout(info))) {
    take_boundary_weights(earlier.weights);
    earlier.info.options.values["boundaries"] = "false";
  }
  if (earlier.is_base()) {
    info.values.clear();
    info.kept_rows.clear();
    info.tokenizer = {.version = info.tokenizer.version};
    info.stop_penalty = 0;
  }
  // A later tokeniser is taken where it would cost the model none of its words.
  if (std::ranges::all_of(info.words, [&](const std::string& word) {
        return Utterance(word, latest).size() == Utterance(word).size();
      })) {
    info.tokenizer.version = std::max(info.tokenizer.version, latest);
  }
  info.frame_calibration = info.intent_calibration = {};
  return earlier;
}

std::vector<Record> rows_to_rehearse(const ModelInfo& info, const std::vector<Record>& fresh) {
  std::set<std::string> relabelled;
  for (const Record& record : fresh) {
    relabelled.insert(fold(record.input));
  }
  std::vector<Record> rows;
  for (const std::string_view line : split(info.kept_rows, '\n')) {
    if (Record row = read_record(parse_object(line)); !relabelled.contains(fold(row.input))) {
      rows.push_back(std::move(row));
    }
  }
  std::vector<Problem> not_the_users;
  drop_unknown_lists(rows, info.ontology, not_the_users);
  return locate_all(rows, info.ontology, not_the_users, info.make_tokenizer());
}

std::vector<LabelCount> summed_counts(const ModelInfo& earlier, const ModelInfo& info) {
  const std::vector<std::string> old_keys = keys_of(earlier);
  const std::vector<std::string> keys = keys_of(info);
  const auto renumber = [&](std::optional<int>& item) {
    if (item) {
      item = std::ranges::find(keys, old_keys.at(*item)) - keys.begin();
    }
    return item != std::ssize(keys);
  };
  const Inventory inventory(info.ontology, {});
  const auto is_legal = [&](const Label& label) {
    const SlotId slot{label.slot.value_or(0) - static_cast<int>(inventory.intents().size())};
    return !label.slot ||
           std::ranges::binary_search(inventory[IntentId{label.intent.value_or(0)}].slots, slot);
  };
  std::map<Label, std::int64_t> sums;
  for (auto [label, count] : earlier.label_counts) {
    if (renumber(label.intent) && renumber(label.slot) && is_legal(label)) {
      sums[label] += count;
    }
  }
  for (const auto& [label, count] : info.label_counts) {
    sums[label] += count;
  }
  std::vector<LabelCount> counts;
  counts.reserve(sums.size());
  for (const auto& [label, count] : sums) {
    counts.push_back({label, count});
  }
  return counts;
}

std::vector<std::string> growth_messages(const ModelInfo& earlier, const ModelInfo& info,
                                         std::size_t rehearsed) {
  std::vector<std::string> messages;
  if (const std::vector<std::string> added = items_only_in(info, earlier); !added.empty()) {
    messages.push_back("new in the ontology: " + join(added, ", "));
  }
  if (const std::vector<std::string> lost = items_only_in(earlier, info); !lost.empty()) {
    messages.push_back("dropped, since --ontology lacks them: " + join(lost, ", "));
  }
  messages.push_back(
      earlier.kept_rows.empty()
          ? "the model has kept no rows to rehearse (see keep_rows), so it may forget "
            "what --train lacks"
          : fmt::format("rehearsing {} rows that the model has kept", rehearsed));
  return messages;
}

}  // namespace espalier

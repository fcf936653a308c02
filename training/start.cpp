#include "training/start.h"

#include <fmt/format.h>
#include <algorithm>
#include <set>

#include "corpus/induce.h"
#include "evaluation/expressible.h"
#include "io/strings.h"
#include "model/settings.h"
#include "ontology/narrow.h"
#include "pretrained/hugging_face.h"
#include "records/record_json.h"
#include "training/augment/sample.h"

namespace espalier {
namespace {

void apply_settings(const TrainingOptions& options, ModelInfo& info) {
  for (const std::string& setting : options.settings) {
    apply_setting(setting, info.options);
  }
}

ModelInfo fresh_info(const std::vector<Record>& rows, const TrainingOptions& options,
                     const Plugin& plugin) {
  ModelInfo info{plugin.name, plugin.weights_version, preset_options(plugin, options.preset),
                 options.ontology ? *options.ontology : induce(rows, options.entities)};
  apply_settings(options, info);
  if (!options.pretrained.empty()) {
    if (!plugin.reads_pretrained) {
      throw Error(fmt::format("the encoder {} cannot use a pretrained model", plugin.name));
    }
    pretrained::Spec& spec = info.pretrained.emplace(pretrained::read_spec(options.pretrained));
    spec.layers = std::min(spec.layers, info.options.integer("pretrained_layers", 0, 48));
  }
  return info;
}

EarlierModel load_earlier(const TrainingOptions& options, const Registry& registry) {
  TensorFile file = TensorFile::load(options.init);
  ModelInfo info = ModelInfo::read(file);
  info.options = with_defaults(info.options, registry.find(info.plugin));
  const std::string layers = info.options.values["pretrained_layers"];
  apply_settings(options, info);
  if (info.options.values["pretrained_layers"] != layers) {
    throw Error("--set cannot change the pretrained_layers of the model that --init names");
  }
  return {std::move(info), std::move(file.tensors)};
}

Ontology grown_to_fit(const Ontology& ontology, const std::vector<Record>& rows,
                      const Entities& entities) {
  const Validator validator(ontology);
  std::vector<Record> misfits;
  std::ranges::copy_if(rows, std::back_inserter(misfits), [&](const Record& row) {
    return row.frame.intent_count() > 0 && first_fault(row, validator);
  });
  return misfits.empty() ? ontology : grow(ontology, induce(misfits, entities));
}

/// Adds the words and the implied values of `located` that `info` lacks.
void learn_terms(const std::vector<Record>& located, ModelInfo& info) {
  std::set<std::string> values(info.values.begin(), info.values.end());
  std::ranges::move(implied_values(located), std::inserter(values, values.end()));
  info.values.assign(values.begin(), values.end());

  const Vocabulary known(info.words);
  const std::int64_t most = info.options.integer("max_words", 0, 1 << 20);
  for (std::string& word : frequent_words(located, info.options.integer("min_count", 1, 1 << 20))) {
    if (std::ssize(info.words) < most && known.id(word) == Vocabulary::unknown) {
      info.words.push_back(std::move(word));
    }
  }
}

/// The rows that `info` has kept, less those that its ontology has lost or `fresh` labels anew.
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
  return locate_all(rows, info.ontology, not_the_users);
}

std::string print_rows(const std::vector<Record>& rows) {
  std::vector<std::string> lines;
  std::ranges::transform(rows, std::back_inserter(lines),
                         [](const Record& row) { return print_json(write_record(row)); });
  return join(lines, "\n");
}

/// Few new rows are repeated, so that the rehearsed ones do not drown them.
std::vector<Record> mixed(const std::vector<Record>& fresh, std::vector<Record> rehearsed) {
  const std::size_t repeats = rehearsed.size() / (4 * std::max<std::size_t>(fresh.size(), 1));
  for (std::size_t left = std::clamp<std::size_t>(repeats, 1, 10); left > 0; --left) {
    rehearsed.insert(rehearsed.end(), fresh.begin(), fresh.end());
  }
  return rehearsed;
}

std::vector<std::string> keys_of(const ModelInfo& info) {
  return Inventory(info.ontology, {}).item_keys();
}

/// `info`'s counts, with those of `earlier` added wherever its items are still there.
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
  const std::vector<std::string> known = keys_of(earlier);
  std::vector<std::string> added = keys_of(info);
  std::erase_if(added, [&](const std::string& key) { return std::ranges::count(known, key) > 0; });
  std::vector<std::string> messages;
  if (!added.empty()) {
    messages.push_back("new in the ontology: " + join(added, ", "));
  }
  messages.push_back(
      earlier.kept_rows.empty()
          ? "the model has kept no rows to rehearse (see keep_rows), so it may forget "
            "what --train lacks"
          : fmt::format("rehearsing {} rows that the model has kept", rehearsed));
  return messages;
}

}  // namespace

Start make_start(const std::vector<Record>& rows, const TrainingOptions& options,
                 const Registry& registry) {
  std::optional<EarlierModel> earlier;
  ModelInfo info;
  if (options.init.empty()) {
    info = fresh_info(rows, options, registry.find(options.encoder));
  } else {
    info = earlier.emplace(load_earlier(options, registry)).info;
    info.ontology =
        options.ontology ? *options.ontology : grown_to_fit(info.ontology, rows, options.entities);
    info.frame_calibration = info.intent_calibration = {};
  }

  std::vector<Problem> problems;
  const std::vector<Record> located = locate_all(rows, info.ontology, problems);
  if (earlier && !options.ontology && located.size() < rows.size()) {
    // A row that was left out adds nothing.
    info.ontology = grown_to_fit(earlier->info.ontology, located, options.entities);
  }
  const std::vector<Record> rehearsed =
      located.empty() ? std::vector<Record>() : rows_to_rehearse(info, located);
  learn_terms(located, info);
  std::vector<Record> all = rehearsed;
  all.insert(all.end(), located.begin(), located.end());
  info.kept_rows = print_rows(spread_sample(all, info.options.integer("keep_rows", 0, 1 << 20)));

  TrainingData data(mixed(located, rehearsed), info, problems);
  info.label_counts = data.label_counts();
  std::vector<std::string> messages;
  if (earlier) {
    info.label_counts = summed_counts(earlier->info, info);
    messages = growth_messages(earlier->info, info, rehearsed.size());
  }
  return {std::move(info), std::move(data), std::move(earlier), std::move(problems),
          std::move(messages)};
}

}  // namespace espalier

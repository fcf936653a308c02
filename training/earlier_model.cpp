#include "training/earlier_model.h"

#include <fmt/format.h>
#include <algorithm>
#include <set>

#include "engine/boundaries/boundary_tagger.h"
#include "grammar/inventory.h"
#include "io/strings.h"
#include "records/record_json.h"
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

}  // namespace

EarlierModel EarlierModel::load(const std::filesystem::path& path) {
  TensorFile file = TensorFile::load(path);
  return {ModelInfo::read(file), std::move(file.tensors)};
}

ModelInfo EarlierModel::hand_over(const Options& options) {
  ModelInfo next = info;
  next.options = options;
  Options own = info.options;
  if (own.values["pretrained_layers"] != options.values.at("pretrained_layers")) {
    throw Error("--set cannot change the pretrained_layers of the model that --init names");
  }
  // A tagger of another size starts afresh.
  if (info.has_boundary_tagger() && !BoundaryLayout(info).has_sizes_of(BoundaryLayout(next))) {
    take_boundary_weights(weights);
    own.values["boundaries"] = "false";
  }
  info.options = options;
  for (const char* name : {"rule_evidence", "boundaries", "base"}) {
    info.options.values[name] = own.values[name];
  }

  if (is_base()) {
    next.values.clear();
    next.kept_rows.clear();
    next.known_words = {};
    next.tokenizer = next.tokenizer.untrained();
    next.stop_penalty = 0;
  }
  next.tokenizer.update_rules(next.words);
  next.calibrations = {};
  next.early_exit.reset();
  return next;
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
  drop_unknown_options(rows, info.ontology, not_the_users);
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

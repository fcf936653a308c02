#include "training/start.h"

#include <fmt/format.h>
#include <algorithm>
#include <set>
#include <utility>

#include "corpus/builtin_entities.h"
#include "corpus/induce.h"
#include "evaluation/expressible.h"
#include "io/strings.h"
#include "model/settings.h"
#include "ontology/narrow.h"
#include "ontology/value_types.h"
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

/// Takes out of `rows` and `options` all that the release of `format` did not read or do.
void keep_to_format(int format, std::vector<Record>& rows, TrainingOptions& options) {
  for (const auto& [name, value] : options_after_format(format).values) {
    options.settings.insert(options.settings.begin(), fmt::format("{}={}", name, value));
  }
  if (format > 1) {
    return;
  }
  Entities& entities = options.entities;
  for (Record& row : rows) {
    row.lists.clear();
    row.now.reset();
  }
  keep_labels_within({}, rows);
  entities.language = Ontology().language;
  for (auto& [name, entity] : entities.by_name) {
    entity.type.reset();
  }
}

ModelInfo fresh_info(const std::vector<Record>& rows, const TrainingOptions& options,
                     const Plugin& plugin, TokenizerVersion version) {
  ModelInfo info{plugin.name, plugin.weights_version, preset_options(plugin, options.preset),
                 options.ontology ? *options.ontology : induce(rows, options.entities, version)};
  info.tokenizer.version = version;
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

/// The model that --init names. `info` becomes the new model's, but for its ontology.
EarlierModel load_earlier(const TrainingOptions& options, const Registry& registry,
                          TokenizerVersion latest, ModelInfo& info) {
  TensorFile file = TensorFile::load(options.init);
  const ModelInfo stored = ModelInfo::read(file);
  info = stored;
  for (const auto& [name, value] : options_after_format(file.version()).values) {
    // A new boundary tagger needs more rows than fine-tuning mostly has.
    if (name != "boundaries") {
      info.options.values.erase(name);
    }
  }
  info.options = with_defaults(info.options, registry.find(info.plugin));
  const std::string layers = info.options.values["pretrained_layers"];
  apply_settings(options, info);
  if (info.options.values["pretrained_layers"] != layers) {
    throw Error("--set cannot change the pretrained_layers of the model that --init names");
  }
  // The earlier model is built with the new sizes, so that a change to one is found out.
  ModelInfo earlier = info;
  for (const char* name : {"rule_evidence", "boundaries"}) {
    earlier.options.values[name] = stored.options.values.at(name);
  }
  // A later tokeniser is taken where it would cost the model none of its words.
  if (std::ranges::all_of(info.words, [&](const std::string& word) {
        return Utterance(word, latest).size() == Utterance(word).size();
      })) {
    info.tokenizer.version = std::max(info.tokenizer.version, latest);
  }
  info.frame_calibration = info.intent_calibration = {};
  return {std::move(earlier), std::move(file.tensors)};
}

Ontology grown_to_fit(const Ontology& ontology, const std::vector<Record>& rows,
                      const Entities& entities, TokenizerVersion version) {
  const Validator validator(ontology);
  std::vector<Record> misfits;
  std::ranges::copy_if(rows, std::back_inserter(misfits), [&](const Record& row) {
    return row.frame.intent_count() > 0 && first_fault(row, validator);
  });
  return misfits.empty() ? ontology : grow(ontology, induce(misfits, entities, version));
}

/// Adds the words and the implied values of `located` that `info` lacks, and the words of
/// `phrases`.
void learn_terms(const std::vector<Record>& located, const Phrases& phrases, ModelInfo& info) {
  std::set<std::string> values(info.values.begin(), info.values.end());
  std::ranges::move(implied_values(located), std::inserter(values, values.end()));
  info.values.assign(values.begin(), values.end());

  std::vector<std::string> words =
      frequent_words(located, info.options.integer("min_count", 1, 1 << 20), info.tokenizer);
  if (info.options.number("made_speech", 0, 10) > 0) {
    std::ranges::copy(phrases.words(info.tokenizer.version), std::back_inserter(words));
  }
  std::set<std::string> known(info.words.begin(), info.words.end());
  const std::int64_t most = info.options.integer("max_words", 0, 1 << 20);
  for (std::string& word : words) {
    if (std::ssize(info.words) < most && known.insert(word).second) {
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
  drop_unknown_lists(rows, info.ontology, not_the_users);
  return locate_all(rows, info.ontology, not_the_users, info.make_tokenizer());
}

/// Locates `rows`, and has the tokeniser of `info` learn where their spans have their edges.
std::vector<Record> locate_and_learn_edges(const std::vector<Record>& rows, ModelInfo& info,
                                           std::vector<Problem>& problems) {
  Tokenizer& tokenizer = info.tokenizer;
  if (tokenizer.version == TokenizerVersion::first) {
    return locate_all(rows, info.ontology, problems);
  }
  tokenizer.learn_compounds(labelled_texts(rows));
  tokenizer.cuts_at_entries |= base_language(info.ontology.language) != "en";
  Tokenizer for_now = tokenizer;
  if (tokenizer.cuts_at_entries) {
    std::vector<std::string> words =
        frequent_words(rows, info.options.integer("min_count", 1, 1 << 20), tokenizer);
    words.insert(words.end(), info.words.begin(), info.words.end());
    for_now.known_words = std::make_shared<Vocabulary>(words);
  }
  std::vector<Record> located = locate_all(rows, info.ontology, problems, for_now);
  tokenizer.learn_codes(labelled_texts(located));
  return located;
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

/// Whether training would join single requests, from which a new boundary tagger could learn.
bool joins_requests(const std::vector<Record>& located, const TrainingOptions& options) {
  return options.compose > 0 && std::ranges::any_of(located, [](const Record& row) {
           return !row.frame.empty() && is_one_request(row);
         });
}

std::vector<std::string> wording_messages(const Phrases& phrases) {
  if (phrases.has_words()) {
    return {};
  }
  return {fmt::format(
      "there are no phrases for the language {}, so requests are joined by punctuation alone, and "
      "no negations or corrections are made; --phrases supplies some",
      phrases.language())};
}

}  // namespace

Registry registry_for(TrainingOptions& options) {
  Registry registry(options.plugins);
  if (options.encoder.ends_with(".so")) {
    options.encoder =
        registry.add(PluginFiles::of(options.plugins.emplace_back(options.encoder))).name;
  }
  return registry;
}

void report(const Start& start, TrainingObserver& observer) {
  observer.on_problems(start.problems);
  if (start.data.size() == 0) {
    throw Error("no row is left to train on");
  }
  for (const std::string& message : start.messages) {
    observer.on_message(message);
  }
}

Start make_start(std::vector<Record> rows, TrainingOptions options, const Registry& registry,
                 Origin origin) {
  const TokenizerVersion latest =
      origin.format == 1 ? TokenizerVersion::first : TokenizerVersion::second;
  keep_to_format(origin.format, rows, options);
  if (options.ontology) {
    keep_labels_within(*options.ontology, rows);
  }
  std::optional<EarlierModel> earlier;
  ModelInfo info;
  const auto grown = [&](const Ontology& ontology, const std::vector<Record>& more) {
    return grown_to_fit(ontology, more, options.entities, info.tokenizer.version);
  };
  if (options.init.empty()) {
    info = fresh_info(rows, options, registry.find(options.encoder), latest);
  } else {
    earlier = load_earlier(options, registry, latest, info);
    info.ontology = options.ontology ? *options.ontology : grown(info.ontology, rows);
  }

  std::vector<Problem> problems;
  drop_unknown_lists(rows, info.ontology, problems);
  Wording wording = Wording::take_from(
      info, rows, Phrases(language_of(info.ontology, rows), options.phrases, origin.phrases));
  const std::size_t given = rows.size();
  for (Record& row : rows) {
    row.kind.clear();
  }
  std::ranges::move(std::exchange(wording.template_sample, {}), std::back_inserter(rows));
  std::vector<Record> located = locate_and_learn_edges(rows, info, problems);
  if (earlier && !options.ontology && located.size() < given) {
    // A row that was left out adds nothing.
    info.ontology = grown(earlier->info.ontology, located);
  }
  const std::vector<Record> rehearsed =
      located.empty() ? std::vector<Record>() : rows_to_rehearse(info, located);
  info.tokenizer.learn_codes(labelled_texts(rehearsed));
  learn_terms(located, wording.phrases, info);
  std::vector<Record> all = rehearsed;
  all.insert(all.end(), located.begin(), located.end());
  info.kept_rows = print_rows(spread_sample(all, info.options.integer("keep_rows", 0, 1 << 20)));
  std::vector<std::string> messages = wording_messages(wording.phrases);
  const bool inherits_tagger = earlier && earlier->info.has_boundary_tagger();
  if (info.has_boundary_tagger() && !inherits_tagger && !joins_requests(all, options)) {
    info.options.values["boundaries"] = "false";
    messages.emplace_back("the model gets no boundary tagger, since no single requests are joined");
  }

  const auto sampled = std::ranges::find(located, "template", &Record::kind);
  std::move(sampled, located.end(), std::back_inserter(wording.template_sample));
  located.erase(sampled, located.end());
  TrainingData data(mixed(located, rehearsed), info, problems, std::move(wording));
  keep_one_problem_per_template(problems);
  info.label_counts = data.label_counts();
  if (earlier) {
    info.label_counts = summed_counts(earlier->info, info);
    std::ranges::move(growth_messages(earlier->info, info, rehearsed.size()),
                      std::back_inserter(messages));
  }
  return {std::move(info),     std::move(data),     std::move(earlier),
          std::move(problems), std::move(messages), std::move(origin)};
}

}  // namespace espalier

#include "training/start.h"

#include <fmt/format.h>
#include <algorithm>
#include <set>
#include <utility>

#include "corpus/builtin_entities.h"
#include "corpus/distinct.h"
#include "corpus/formats/inline_rows.h"
#include "corpus/induce.h"
#include "evaluation/expressible.h"
#include "io/strings.h"
#include "model/settings.h"
#include "ontology/narrow.h"
#include "records/record_json.h"
#include "training/augment/sample.h"
#include "training/pretrained_source.h"
#include "training/recipe.h"
#include "training/teacher.h"
#include "training/vocabulary.h"

namespace espalier {
namespace {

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

/// All but its ontology.
ModelInfo fresh_info(const TrainingOptions& options, const Plugin& plugin,
                     TokenizerVersion version) {
  ModelInfo info{
      plugin.name, plugin.weights_version, preset_options(plugin, options.preset), {}, {}, {}};
  info.tokenizer.version = version;
  for (const std::string& setting : options.settings) {
    apply_setting(setting, info.options);
  }
  if (!options.pretrained.empty()) {
    if (!plugin.reads_pretrained) {
      throw Error(fmt::format("the encoder {} cannot use a pretrained model", plugin.name));
    }
    pretrained::Spec& spec = info.pretrained.emplace(read_pretrained_spec(options.pretrained));
    spec.layers = std::min(spec.layers, info.options.integer("pretrained_layers", 0, 48));
  }
  return info;
}

Ontology grown_to_fit(const Ontology& ontology, const std::vector<Record>& rows,
                      const Entities& entities, TokenizerVersion version) {
  const Validator validator(ontology);
  std::vector<Record> misfits;
  std::ranges::copy_if(rows, std::back_inserter(misfits), [&](const Record& row) {
    return row.frame.intent_count() > 0 && first_fault(row, validator);
  });
  const bool grows = !misfits.empty() || has_templates(entities.templates);
  return grows ? grow(ontology, induce(misfits, entities, version)) : ontology;
}

std::string print_rows(const std::vector<Record>& rows) {
  std::vector<std::string> lines;
  std::ranges::transform(rows, std::back_inserter(lines),
                         [](const Record& row) { return print_json(write_record(row)); });
  return join(lines, "\n");
}

/// Few new rows are repeated, so that rehearsed and taught ones do not drown them.
std::vector<Record> mixed(const std::vector<Record>& fresh, std::vector<Record> rehearsed) {
  const std::size_t repeats = rehearsed.size() / (4 * std::max<std::size_t>(fresh.size(), 1));
  for (std::size_t left = std::clamp<std::size_t>(repeats, 1, 10); left > 0; --left) {
    rehearsed.insert(rehearsed.end(), fresh.begin(), fresh.end());
  }
  return rehearsed;
}

/// Whether training would join single requests, from which a new boundary tagger could learn.
bool joins_requests(const std::vector<Record>& located, double compose) {
  return compose > 0 && std::ranges::any_of(located, [](const Record& row) {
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

/// Takes the share `held_out` of the distinct texts out of `rows`, if there are enough to tell
/// anything by.
std::vector<Record> hold_out(std::vector<Record>& rows, const Options& options,
                             std::uint64_t seed) {
  constexpr std::size_t fewest = 10;
  constexpr std::size_t most = 1000;
  const double share = options.number("held_out", 0, 0.5);
  const auto count = static_cast<std::size_t>(share * static_cast<double>(rows.size()));
  std::mt19937_64 random(seed);
  std::set<std::string> texts;
  std::vector<Record> held;
  for (const std::size_t place : shuffled_places(count < fewest ? 0 : rows.size(), random)) {
    if (held.size() < std::min(count, most) && texts.insert(fold(rows[place].input)).second) {
      held.push_back(rows[place]);
    }
  }
  std::erase_if(rows, [&](const Record& row) { return texts.contains(fold(row.input)); });
  return rows.empty() ? std::vector<Record>() : held;
}

/// Works out a Start, a part at a time.
class Starter {
 public:
  Starter(std::vector<Record> rows, TrainingOptions options, const Registry& registry,
          Origin origin)
      : rows_(std::move(rows)), options_(std::move(options)), origin_(std::move(origin)) {
    keep_to_format(origin_.format, rows_, options_);
    if (!options_.teacher.empty()) {
      teaching_ = teach(options_, rows_);
    }
    choose_model(registry);
    choose_ontology();
    gather_rows();
  }

  Start finish(bool needs_dev) && {
    const double compose = options_.compose.value_or(info_.options.number("compose", 0, 10));
    if (goes_on() && info_.options.number("blend", 0, 1) > 0) {
      messages_.emplace_back(
          "training goes on as for messages; for commands, add --set blend=0 compose=0.3 "
          "made_speech=1 boundaries=true");
    }
    if (compose == 0 && info_.options.flag("distinct_rows")) {
      messages_.emplace_back(
          "the rows that were cut into requests are not joined again, since compose is 0");
    }
    const bool has_own_tagger = earlier_ && earlier_->info.has_boundary_tagger() && goes_on();
    if (info_.has_boundary_tagger() && !has_own_tagger && !joins_requests(located_, compose) &&
        !joins_requests(others_, compose)) {
      info_.options.values["boundaries"] = "false";
      messages_.emplace_back(
          "the model gets no boundary tagger, since no single requests are joined");
    }
    const auto sampled = std::ranges::find(located_, "template", &Record::kind);
    std::move(sampled, located_.end(), std::back_inserter(wording_.template_sample));
    located_.erase(sampled, located_.end());
    std::optional<HeldOut> held_out = needs_dev ? own_dev_split() : std::nullopt;
    TrainingData data(mixed(located_, others_), info_, problems_, std::move(wording_));
    keep_one_problem_per_template(problems_);
    info_.label_counts = data.label_counts();
    if (earlier_ && goes_on()) {
      info_.label_counts = summed_counts(earlier_->info, info_);
    }
    return {std::move(info_),     std::move(data),    std::move(earlier_), std::move(problems_),
            std::move(messages_), std::move(origin_), std::move(held_out), compose};
  }

 private:
  /// Whether the earlier model's ontology, rows and counts carry over.
  bool goes_on() const { return earlier_ && !earlier_->is_base(); }

  void choose_model(const Registry& registry) {
    const TokenizerVersion latest =
        origin_.format == 1 ? TokenizerVersion::first : TokenizerVersion::second;
    const Plugin& plugin = registry.find(options_.encoder);
    if (!origin_.recipe) {
      origin_.recipe = choose_recipe(rows_, teaching_, plugin, options_, messages_);
    }
    follow(*origin_.recipe, options_);
    if (options_.init.empty()) {
      info_ = fresh_info(options_, plugin, latest);
    } else {
      earlier_ = load_earlier(options_, registry, latest, info_);
    }
  }

  /// `ontology`, grown to fit `rows` and the data's templates.
  Ontology grown(const Ontology& ontology, const std::vector<Record>& rows) const {
    return grown_to_fit(ontology, rows, options_.entities, info_.tokenizer.version);
  }

  void choose_ontology() {
    if (options_.ontology) {
      keep_labels_within(*options_.ontology, rows_);
      place_in_domains(*options_.ontology, rows_);
      info_.ontology = *options_.ontology;
    } else if (goes_on() || !options_.teacher.empty()) {
      const Ontology& known = goes_on() ? info_.ontology : teaching_.ontology;
      place_in_domains(known, rows_);
      info_.ontology = grown(known, rows_);
    } else {
      info_.ontology = induce(rows_, options_.entities, info_.tokenizer.version);
    }
  }

  void gather_rows() {
    drop_unknown_lists(rows_, info_.ontology, problems_);
    info_.ontology = with_templates_of(options_.entities.templates, info_.ontology);
    const std::vector<Record>& spoken = rows_.empty() ? teaching_.rows : rows_;
    wording_ = Wording::take_from(
        info_, rows_,
        Phrases(language_of(info_.ontology, spoken), options_.phrases, origin_.phrases));
    std::ranges::move(wording_messages(wording_.phrases), std::back_inserter(messages_));
    const std::size_t given = rows_.size();
    for (Record& row : rows_) {
      row.kind.clear();
    }
    std::ranges::move(std::exchange(wording_.template_sample, {}), std::back_inserter(rows_));
    located_ = locate_and_learn_edges(rows_, info_, problems_);
    if (earlier_ && goes_on() && !options_.ontology && located_.size() < given) {
      // A row that was left out adds nothing.
      info_.ontology = without_templates(grown(earlier_->info.ontology, located_));
    }
    if (info_.options.flag("distinct_rows")) {
      keep_distinct_requests();
    }
    std::vector<Record> fresh = taught_rows();
    others_ = fresh;
    fresh.insert(fresh.end(), located_.begin(), located_.end());
    std::vector<Record> rehearsed =
        fresh.empty() ? std::vector<Record>() : rows_to_rehearse(info_, fresh);
    others_.insert(others_.end(), rehearsed.begin(), rehearsed.end());
    info_.tokenizer.learn_codes(labelled_texts(others_));
    learn_terms(fresh, wording_, info_);
    if (earlier_ && goes_on()) {
      std::ranges::move(growth_messages(earlier_->info, info_, rehearsed.size()),
                        std::back_inserter(messages_));
    }
    keep_rows(std::move(rehearsed));
  }

  void keep_distinct_requests() {
    const auto sampled = std::ranges::find(located_, "template", &Record::kind);
    std::vector<Record> distinct = distinct_requests({located_.begin(), sampled});
    messages_.push_back(fmt::format("{} rows come to {} distinct ones, once cut into requests",
                                    sampled - located_.begin(), distinct.size()));
    std::move(sampled, located_.end(), std::back_inserter(distinct));
    located_ = std::move(distinct);
  }

  /// Those that the teacher is sure enough of and that the ontology can express, located.
  std::vector<Record> taught_rows() {
    if (options_.teacher.empty()) {
      return {};
    }
    const double least = info_.options.number("teacher_confidence", 0, 1);
    std::vector<Record> sure = teaching_.sure_rows(least);
    if (sure.empty() && !teaching_.rows.empty()) {
      throw Error(
          fmt::format("none of the teacher's {} labels has a confidence of {} or more; "
                      "--set teacher_confidence=0 takes them all",
                      teaching_.rows.size(), least));
    }
    std::vector<Problem> not_the_users;
    drop_unknown_lists(sure, info_.ontology, not_the_users);
    std::vector<Record> located =
        locate_all(sure, info_.ontology, not_the_users, info_.make_tokenizer());
    messages_.push_back(fmt::format(
        "the teacher has labelled {} new and distinct texts of {}; {} of its labels are sure "
        "enough, and {} of those fit the ontology",
        teaching_.rows.size(), options_.unlabelled.size(), sure.size(), located.size()));
    return located;
  }

  /// Anyone who has the model can read its rows, so the user's own join them only on request.
  void keep_rows(std::vector<Record> rows) {
    const auto asks = [](const std::string& setting) { return setting.starts_with("keep_rows="); };
    if (origin_.format < 4 || std::ranges::any_of(options_.settings, asks)) {
      rows.insert(rows.end(), located_.begin(), located_.end());
    }
    info_.kept_rows =
        print_rows(spread_sample(rows, info_.options.integer("keep_rows", 0, 1 << 20)));
  }

  std::optional<HeldOut> own_dev_split() const {
    std::vector<Record> rest = located_;
    std::vector<Record> held = hold_out(rest, info_.options, options_.seed);
    if (held.empty()) {
      return std::nullopt;
    }
    std::vector<Problem> found_again_later;
    return HeldOut{std::move(held), {mixed(rest, others_), info_, found_again_later, wording_}};
  }

  std::vector<Record> rows_;
  TrainingOptions options_;
  Origin origin_;
  Teaching teaching_;
  std::optional<EarlierModel> earlier_;
  ModelInfo info_;
  Wording wording_;
  /// The user's rows, and then the templates' sample.
  std::vector<Record> located_;
  /// The taught rows and the rehearsed ones.
  std::vector<Record> others_;
  std::vector<Problem> problems_;
  std::vector<std::string> messages_;
};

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
                 Origin origin, bool needs_dev) {
  return Starter(std::move(rows), std::move(options), registry, std::move(origin))
      .finish(needs_dev);
}

}  // namespace espalier

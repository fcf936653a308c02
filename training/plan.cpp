#include "training/plan.h"

#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "augment/sample.h"
#include "corpus/builtin_entities.h"
#include "corpus/distinct.h"
#include "corpus/formats/inline_rows.h"
#include "corpus/induce.h"
#include "evaluation/expressible.h"
#include "io/strings.h"
#include "ontology/narrow.h"
#include "records/record_json.h"
#include "training/pretrained_source.h"
#include "training/vocabulary.h"

namespace espalier {
namespace {

/// All but its ontology.
ModelInfo fresh_info(const TrainingOptions& options, const Plugin& plugin,
                     const TrainingConfig& config) {
  ModelInfo info{plugin.name, plugin.weights_version, config.to_options(), {}, {}, {}};
  if (!options.pretrained.empty()) {
    if (!plugin.reads_pretrained) {
      throw Error(fmt::format("the encoder {} cannot use a pretrained model", plugin.name));
    }
    pretrained::Spec& spec = info.pretrained.emplace(read_pretrained_spec(options.pretrained));
    spec.layers = std::min<std::int64_t>(spec.layers, config.network.pretrained_layers);
  }
  return info;
}

Ontology grown_to_fit(const Ontology& ontology, const std::vector<Record>& rows,
                      const Entities& entities) {
  const Validator validator(ontology);
  std::vector<Record> misfits;
  std::ranges::copy_if(rows, std::back_inserter(misfits), [&](const Record& row) {
    return row.frame.intent_count() > 0 && first_fault(row, validator);
  });
  const bool grows = !misfits.empty() || has_templates(entities.templates);
  return grows ? grow(ontology, induce(misfits, entities)) : ontology;
}

std::string print_rows(const std::vector<Record>& rows) {
  std::vector<std::string> lines;
  std::ranges::transform(rows, std::back_inserter(lines), [](Record row) {
    row.kind.clear();
    return print_json(write_record(row));
  });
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

void drop_wrongly_missing(std::vector<Record>& rows, const Validator& validator) {
  std::erase_if(rows, [&](const Record& row) {
    const std::vector<Violation> faults = validator.check(row.frame, std::nullopt);
    return std::ranges::count(faults, std::string_view("wrongly_missing"), &Violation::code) > 0;
  });
}

/// Works out a TrainingPlan, a part at a time.
class Planner {
 public:
  Planner(std::vector<Record> rows, const TrainingOptions& options, const Registry& registry)
      : rows_(std::move(rows)),
        options_(options),
        setup_(choose_setup(rows_, options, registry, messages_)),
        config_(setup_.config) {
    info_ = setup_.earlier ? setup_.earlier->hand_over(config_.to_options())
                           : fresh_info(options, *setup_.plugin, config_);
    if (setup_.earlier && !setup_.earlier->is_base()) {
      fine_tuned_ = &setup_.earlier->info;
    }
    if (options.began_in_format == 1) {
      info_.tokenizer = Tokenizer::of_format_1();
    }
    choose_ontology();
    gather_rows();
    settle_joins();
  }

  TrainingPlan finish(bool needs_dev) && {
    const auto sampled = template_sample();
    std::move(sampled, located_.end(), std::back_inserter(sources_.template_sample));
    located_.erase(sampled, located_.end());
    std::optional<HeldOut> held_out = needs_dev ? own_dev_split() : std::nullopt;
    TrainingData data(mixed(located_, others_), info_, config_, problems_, std::move(sources_));
    keep_one_problem_per_template(problems_);
    info_.label_counts = label_counts(data.examples(), data.grammar().inventory());
    if (fine_tuned_ != nullptr) {
      info_.label_counts = summed_counts(*fine_tuned_, info_);
    }
    return {config_,
            std::move(info_),
            std::move(data),
            std::move(held_out),
            std::move(setup_.earlier),
            std::move(problems_),
            std::move(messages_)};
  }

 private:
  /// Where that begins in `located_`.
  std::vector<Record>::iterator template_sample() {
    return std::ranges::find(located_, RowSource::from_template, &Record::source);
  }

  /// Drops a new boundary tagger that would have no joined rows to learn from.
  void settle_joins() {
    const double compose = config_.augment.compose;
    if (fine_tuned_ != nullptr && config_.augment.blend > 0) {
      messages_.emplace_back(
          "training goes on as for messages; for commands, add --set blend=0 compose=0.3 "
          "made_speech=1 boundaries=true");
    }
    if (compose == 0 && config_.distinct_rows) {
      messages_.emplace_back(
          "the rows that were cut into requests are not joined again, since compose is 0");
    }
    const bool has_own_tagger = fine_tuned_ != nullptr && fine_tuned_->has_boundary_tagger();
    if (config_.network.boundaries && !has_own_tagger && !joins_requests(located_, compose) &&
        !joins_requests(others_, compose)) {
      config_.network.boundaries = false;
      info_.options = config_.to_options();
      messages_.emplace_back(
          "the model gets no boundary tagger, since no single requests are joined");
    }
  }

  void choose_ontology() {
    if (options_.ontology) {
      keep_labels_within(*options_.ontology, rows_);
      place_in_domains(*options_.ontology, rows_);
      info_.ontology = *options_.ontology;
    } else if (fine_tuned_ != nullptr || !options_.teacher.empty()) {
      const Ontology& known = fine_tuned_ != nullptr ? info_.ontology : setup_.taught.ontology;
      place_in_domains(known, rows_);
      info_.ontology = grown_to_fit(known, rows_, options_.entities);
    } else {
      info_.ontology = induce(rows_, options_.entities);
    }
  }

  void gather_rows() {
    drop_unknown_options(rows_, info_.ontology, problems_);
    info_.ontology = with_templates_of(options_.entities.templates, info_.ontology);
    const std::vector<Record>& spoken = rows_.empty() ? setup_.taught.rows : rows_;
    sources_ = SyntheticSources::take_from(
        info_, config_.augment, rows_,
        Phrases(language_of(info_.ontology, spoken), options_.phrases, options_.built_in_phrases));
    if (!sources_.phrases.has_words()) {
      messages_.push_back(fmt::format(
          "there are no phrases for the language {}, so requests are joined by punctuation alone, "
          "and no negations or corrections are made; --phrases supplies some",
          sources_.phrases.language()));
    }
    const std::size_t given = rows_.size();
    if (options_.began_in_format < 5) {
      drop_wrongly_missing(rows_, Validator(info_.ontology));
    }
    std::ranges::move(std::exchange(sources_.template_sample, {}), std::back_inserter(rows_));
    located_ = locate_and_learn_edges(rows_, config_, info_, problems_);
    if (fine_tuned_ != nullptr && !options_.ontology && located_.size() < given) {
      // A row that was left out adds nothing.
      info_.ontology =
          without_templates(grown_to_fit(fine_tuned_->ontology, located_, options_.entities));
    }
    if (config_.distinct_rows) {
      keep_distinct_requests();
    }
    std::vector<Record> fresh = taught_rows();
    others_ = fresh;
    fresh.insert(fresh.end(), located_.begin(), located_.end());
    std::vector<Record> rehearsed =
        fresh.empty() ? std::vector<Record>() : rows_to_rehearse(info_, fresh);
    others_.insert(others_.end(), rehearsed.begin(), rehearsed.end());
    info_.tokenizer.learn_codes(labelled_texts(others_));
    learn_terms(fresh, sources_, config_, info_, options_.began_in_format > 1);
    if (fine_tuned_ != nullptr) {
      std::ranges::move(growth_messages(*fine_tuned_, info_, rehearsed.size()),
                        std::back_inserter(messages_));
    }
    keep_rows(std::move(rehearsed));
  }

  void keep_distinct_requests() {
    const auto sampled = template_sample();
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
    const double least = config_.teacher_confidence;
    std::vector<Record> sure = setup_.taught.sure_rows(least);
    if (sure.empty() && !setup_.taught.rows.empty()) {
      throw Error(
          fmt::format("none of the teacher's {} labels has a confidence of {} or more; "
                      "--set teacher_confidence=0 takes them all",
                      setup_.taught.rows.size(), least));
    }
    std::vector<Problem> not_the_users;
    drop_unknown_options(sure, info_.ontology, not_the_users);
    std::vector<Record> located =
        locate_all(sure, info_.ontology, not_the_users, info_.make_tokenizer());
    messages_.push_back(fmt::format(
        "the teacher has labelled {} new and distinct texts of {}; {} of its labels are sure "
        "enough, and {} of those fit the ontology",
        setup_.taught.rows.size(), options_.unlabelled.size(), sure.size(), located.size()));
    return located;
  }

  void keep_rows(std::vector<Record> rows) {
    if (setup_.keeps_own_rows) {
      rows.insert(rows.end(), located_.begin(), located_.end());
    }
    info_.kept_rows = print_rows(spread_sample(rows, config_.keep_rows));
  }

  std::optional<HeldOut> own_dev_split() const {
    std::vector<Record> rest = located_;
    SyntheticSources sources = sources_;
    std::vector<Record> rows = hold_out_rows(rest, config_.held_out, options_.seed);
    HeldOutTemplates templates = hold_out_templates(sources, config_.held_out, options_.seed);
    if (rows.empty() && templates.count == 0) {
      return std::nullopt;
    }
    std::vector<Problem> found_again_later;
    return HeldOut{std::move(rows),
                   std::move(templates),
                   {mixed(rest, others_), info_, config_, found_again_later, std::move(sources)}};
  }

  std::vector<Record> rows_;
  const TrainingOptions& options_;
  std::vector<std::string> messages_;
  TrainingSetup setup_;
  TrainingConfig& config_;
  /// The earlier model, if its ontology, rows and counts carry over.
  const ModelInfo* fine_tuned_ = nullptr;
  ModelInfo info_;
  SyntheticSources sources_;
  /// The user's rows, and then the templates' sample.
  std::vector<Record> located_;
  /// The taught rows and the rehearsed ones.
  std::vector<Record> others_;
  std::vector<Problem> problems_;
};

}  // namespace

void report(const TrainingPlan& plan, TrainingObserver& observer) {
  observer.on_problems(plan.problems);
  if (plan.data.size() == 0) {
    throw Error("no row is left to train on");
  }
  for (const std::string& message : plan.messages) {
    observer.on_message(message);
  }
}

TrainingPlan make_plan(std::vector<Record> rows, const TrainingOptions& options,
                       const Registry& registry, bool needs_dev) {
  return Planner(std::move(rows), options, registry).finish(needs_dev);
}

}  // namespace espalier

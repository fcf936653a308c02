#include "training/recipe.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <algorithm>

#include "augment/blend.h"
#include "augment/sample.h"
#include "augment/speech/sentence.h"
#include "corpus/distinct.h"
#include "ontology/narrow.h"
#include "ontology/value_types.h"
#include "pretrained/tokenizer.h"

namespace espalier {
namespace {

/// With more rows than this in an epoch, a model from scratch is as good, and smaller.
constexpr std::size_t most_rows_for_base = 30'000;
/// Fewer rows than this are learnt by heart unless training varies them more.
constexpr std::size_t few_rows = 5'000;
/// Many templates have much in common, so together they need give no more rows in an epoch.
constexpr std::size_t enough_drawn_rows = 8'000;
constexpr std::size_t fewest_rows_per_template = 5;
constexpr std::size_t usual_rows_per_template = 30;
/// A student does better, and sooner, without the labels that its teacher doubts.
constexpr double least_teacher_confidence = 0.5;

/// Messages have no slot and no second intent, they are long, and many run to several sentences. In
/// those a new sentence is no new request, and "not" cancels nothing.
bool are_messages(const std::vector<Record>& rows) {
  constexpr std::size_t least_mean_words = 9;
  constexpr std::size_t fewest_running_on = 5;
  static const RE2 second_sentence(R"((\pL{4}[.?!]+\s+|[。？！])\pL)");
  std::size_t words = 0;
  std::size_t running_on = 0;
  for (const Record& row : rows) {
    if (!row.frame.empty() && !is_bare_intent(row)) {
      return false;
    }
    words += spoken_words(row.input).size();
    running_on += !row.frame.empty() && RE2::PartialMatch(row.input, second_sentence) ? 1 : 0;
  }
  return words >= least_mean_words * rows.size() &&
         running_on >= std::max(fewest_running_on, rows.size() / 20);
}

std::vector<std::string> templates_in(const Ontology& ontology) {
  std::vector<std::string> all = ontology.out_of_scope;
  for (const IntentSpec& intent : every_intent(ontology)) {
    if (!intent.group) {
      all.insert(all.end(), intent.templates.begin(), intent.templates.end());
    }
  }
  return all;
}

/// Data seldom says what language it is in. English has three words in four whole in an English
/// vocabulary, even where it is full of names, and other languages have fewer.
bool is_mostly_in(const pretrained::TokenizerSpec& english, const std::vector<std::string>& texts) {
  const WordMap<std::int64_t> known = pretrained::ids_of(english.vocabulary);
  int words = 0;
  int whole = 0;
  for (const std::string& text : texts) {
    const Utterance tokens(text);
    for (int at = 0; at < tokens.size(); ++at) {
      // Marks, numbers and words of two letters are much the same in many languages.
      if (const std::string_view word = tokens.folded({at, at});
          word.size() > 2 && (word[0] < '0' || word[0] > '9')) {
        ++words;
        whole += known.contains(word) ? 1 : 0;
      }
    }
  }
  return 4 * whole >= 3 * words;
}

/// The rows that an epoch should draw from each of so many templates.
int rows_for_each(std::size_t templates) {
  return static_cast<int>(std::clamp(enough_drawn_rows / std::max<std::size_t>(templates, 1),
                                     fewest_rows_per_template, usual_rows_per_template));
}

}  // namespace

DataProfile profile_of(const std::vector<Record>& rows, const TeacherLabels& taught,
                       const TrainingOptions& options, const Options& user) {
  const Ontology& templated = options.ontology ? *options.ontology : options.entities.templates;
  DataProfile data{
      .has_teacher = !taught.rows.empty(),
      .language = options.ontology ? options.ontology->language : options.entities.language,
      .sample = templates_in(templated)};
  TrainingConfig asked;
  asked.teacher_confidence = least_teacher_confidence;
  asked.augment.template_rows = rows_for_each(data.sample.size());
  asked.encoder = user;  // So that it passes over the plugin's own.
  asked.apply(user);

  data.rows_per_template = asked.augment.template_rows;
  data.sample.resize(data.rows_per_template > 0 ? data.sample.size() : 0);
  data.templates = data.sample.size();
  for (const ValueList& list : templated.lists) {
    for (const ListEntry& entry : list.entries) {
      data.list_forms += data.templates > 0 ? 1 + entry.synonyms.size() : 0;
    }
  }

  const bool joins = asked.augment.compose > 0;
  const std::size_t distinct = distinct_requests(rows).size();
  data.repeats = user.values.contains("distinct_rows") ? asked.distinct_rows
                                                       : joins && 2 * distinct < rows.size();
  const std::vector<Record> sure = taught.sure_rows(asked.teacher_confidence);
  data.rows = rows.size() + sure.size();
  data.epoch_size = (data.repeats ? distinct : rows.size()) + sure.size() +
                    (data.rows_per_template * data.templates);

  const std::vector<Record>& spoken = rows.empty() ? sure : rows;
  const bool asks_for_joins = joins && user.values.contains("compose");
  data.messages = data.templates == 0 && !asks_for_joins && are_messages(spoken);
  for (const Record& row : spread_sample(spoken, 1000)) {
    data.sample.push_back(row.input);
  }
  return data;
}

std::string why_not_base(const DataProfile& data, const ModelInfo& base) {
  if (data.epoch_size > most_rows_for_base) {
    return fmt::format("there are over {} rows", most_rows_for_base);
  }
  const bool english = base_language(data.language) == "en" && base.pretrained &&
                       is_mostly_in(base.pretrained->tokenizer, data.sample);
  return english ? "" : "the rows are not in English";
}

TrainingConfig follow_recipe(TrainingConfig config, const DataProfile& data, bool from_base) {
  config.held_out = held_out_share(data.rows);
  if (data.templates > 0) {
    config.augment.tricky_names = 0.15;
    config.augment.template_rows = std::min(config.augment.template_rows, data.rows_per_template);
  }
  if (data.repeats) {
    config.distinct_rows = true;
    config.balance_intents = 0.3;
  }
  if (data.epoch_size < few_rows) {
    config.augment.swap = 0.5;
    // Or else words that the model does not know would be a sign of a condition.
    config.augment.speech_shares[RowSource::aside] = 0.3;
    config.word_dropout.rare = 3;
    config.network.dropout = 0.2;
  }
  if (data.epoch_size < few_rows || from_base) {
    config.average = 0.3;
    // Each of a long menu's names has to be met often enough.
    config.min_steps = static_cast<int>(std::clamp<std::size_t>(6 * data.list_forms, 500, 1500));
  }
  if (from_base) {
    config.init_rate = 0.3;
    config.network.dropout = 0.1;
  }
  if (data.messages) {
    config.augment.compose = 0;
    config.augment.speech = 0;
    config.augment.blend = 0.7;
    config.average = 0.5;
    config.min_steps = 1000;
  }
  if (data.rows >= fewest_rows_to_draft && !data.repeats && !data.messages) {
    config.network.drafts = true;
    config.network.boundary_width = 64;
  }
  if (data.has_teacher) {
    config.teacher_confidence = least_teacher_confidence;
  }
  return config;
}

}  // namespace espalier

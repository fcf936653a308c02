#include "augment/speech/speech_generator.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "augment/sample.h"

namespace espalier {
namespace {

/// Draws for each row that is wanted, before a kind is given up on.
constexpr int draws_per_row = 20;
/// In words. Anything longer is said again in full, rather than corrected or listed in part.
constexpr int longest_variation = 6;

std::vector<Sentence> sentences_of(const std::vector<Record>& located, const Lexicon& lexicon) {
  std::vector<Sentence> sentences;
  for (const Record& row : located) {
    if (row.frame.intent_count() > 0) {
      sentences.emplace_back(row, lexicon);
    }
  }
  return sentences;
}

Excerpts in_words(const Sentence& sentence, bool meant) {
  const int size = sentence.size();
  Excerpts excerpts{&sentence, {{"request", {0, size}}}, meant};
  if (size > 1) {
    excerpts.ranges.insert({{"first_word", {0, 1}},
                            {"after_first_word", {1, size}},
                            {"before_last_word", {0, size - 1}},
                            {"last_word", {size - 1, size}}});
  }
  return excerpts;
}

/// What an aligned sentence does not share with the others.
WordRange own_words(const Excerpts& aligned) {
  return {aligned.ranges.at("start").past, aligned.ranges.at("end").first};
}

/// The words of one of its slots, other than the verb that it starts with.
std::optional<WordRange> any_value(const Sentence& sentence, std::mt19937_64& random) {
  const std::vector<const Slot*> values = sentence.slots_in({1, sentence.size()});
  return values.empty() ? std::nullopt : std::optional(sentence.words_of(*pick(values, random)));
}

}  // namespace

struct SpeechGenerator::Kind {
  /// Its name is also the rule of the phrases, unless the sketch names another.
  RowSource source;
  /// Whether it is made of commands only, or also of questions and statements.
  bool of_commands;
  Draft (SpeechGenerator::*draft)(const Sentence&, std::mt19937_64&);
};

SpeechGenerator::SpeechGenerator(const std::vector<Record>& located, const Ontology& ontology,
                                 Phrases phrases)
    : phrases_(std::move(phrases)),
      lexicon_{phrases_},
      sentences_(sentences_of(located, lexicon_)),
      partners_(sentences_, lexicon_),
      real_(located, sentences_, ontology, lexicon_) {}

std::vector<Record> SpeechGenerator::make(const AugmentConfig& config, std::size_t real_rows,
                                          std::mt19937_64& random) {
  static constexpr auto kinds = std::to_array<Kind>({
      {RowSource::shared_verb, true, &SpeechGenerator::shared_verb},
      {RowSource::shared_object, true, &SpeechGenerator::shared_object},
      {RowSource::negation, true, &SpeechGenerator::no_action},
      {RowSource::contrast, true, &SpeechGenerator::contrast},
      {RowSource::exception, true, &SpeechGenerator::exception},
      {RowSource::correction, false, &SpeechGenerator::correction},
      {RowSource::cancellation, false, &SpeechGenerator::no_action},
      {RowSource::reported, true, &SpeechGenerator::no_action},
      {RowSource::question, true, &SpeechGenerator::question},
      {RowSource::disfluency, false, &SpeechGenerator::disfluency},
      {RowSource::aside, false, &SpeechGenerator::aside},
  });
  std::vector<Record> rows;
  for (const Kind& kind : kinds) {
    const double share = config.speech * config.speech_shares.at(kind.source);
    auto wanted = std::llround(std::ceil(share * static_cast<double>(real_rows)));
    for (auto draws = wanted * draws_per_row; wanted > 0 && draws > 0; --draws) {
      if (std::optional<Record> row = try_once(kind, random)) {
        rows.push_back(std::move(*row));
        --wanted;
      }
    }
  }
  return rows;
}

std::optional<Record> SpeechGenerator::try_once(const Kind& kind, std::mt19937_64& random) {
  scratch_.clear();
  const Sentence* lead = kind.of_commands ? partners_.any_command(random) : partners_.any(random);
  const Draft sketch = lead == nullptr ? std::nullopt : (this->*kind.draft)(*lead, random);
  const Template* wording =
      sketch ? phrases_.find(sketch->rule.empty() ? name_of(kind.source) : sketch->rule) : nullptr;
  if (!sketch || wording == nullptr) {
    return std::nullopt;
  }
  std::optional<SyntheticRow> made = realize(sketch->plan, *wording, lexicon_, random);
  if (!made || contradicts_real_rows(*made, *sketch)) {
    return std::nullopt;
  }
  made->record.source = kind.source;
  return std::move(made->record);
}

bool SpeechGenerator::contradicts_real_rows(const SyntheticRow& made, const Sketch& sketch) {
  std::vector<SpokenWord> words = spoken_words(made.record.input);
  words.erase(words.begin(), words.begin() + lexicon_.lead_in.at_start_of(words));
  if (real_.has(key_of(words))) {
    return true;
  }
  if (!made.record.frame.empty() && !sketch.yields) {
    return false;
  }
  const Sentence& lead = *sketch.plan.front().sentence;
  return made.next ? real_.has_before(lead, made.phrase, *made.next)
                   : real_.has_within(lead, made.phrase);
}

std::set<std::string> SpeechGenerator::single_slots_of(const Excerpts& aligned) const {
  std::set<std::string> names;
  for (const Slot* slot : aligned.sentence->slots_in(own_words(aligned))) {
    if (!real_.traits(*aligned.sentence, *slot).takes_several) {
      names.insert(slot->name);
    }
  }
  return names;
}

bool SpeechGenerator::may_be_object(const Sentence& sentence, WordRange words,
                                    std::mt19937_64& random) const {
  const WordRange near{std::max(words.first - 2, 0), words.first + 1};
  return lexicon_.article.empty() || lexicon_.article.is_among(sentence[near]) ||
         chance(0.1, random);
}

std::optional<Plan> SpeechGenerator::variations(const Sentence& lead, int count,
                                                std::mt19937_64& random) {
  const std::vector<const Slot*> slots = lead.slots_in({0, lead.size()});
  const bool by_verb = lead.mood == Sentence::Mood::command && chance(0.5, random);
  const Slot* slot = by_verb || slots.empty() ? nullptr : pick(slots, random);
  std::vector<const Sentence*> all = {&lead};
  for (; count > 0; --count) {
    const Sentence* other = by_verb ? partners_.with_same_verb(lead, random) : nullptr;
    if (auto changed = slot ? partners_.with_other_value(lead, *slot, random) : std::nullopt) {
      other = &scratch_.emplace_back(std::move(*changed));
    }
    if (other == nullptr || means_the_same(*other, *all.back())) {
      return std::nullopt;
    }
    all.push_back(other);
  }
  std::optional<Plan> plan = align(all, lexicon_, random);
  const auto is_long = [](const Excerpts& each) {
    return own_words(each).size() > longest_variation;
  };
  // "The radio" can stand beside "the rear wipers", but not beside "the fan up".
  const auto is_unlike = [&](const Excerpts& each) {
    return single_slots_of(each) != single_slots_of(plan->front());
  };
  return plan && std::ranges::none_of(*plan, is_long) && std::ranges::none_of(*plan, is_unlike)
             ? plan
             : std::nullopt;
}

std::optional<Plan> SpeechGenerator::pair(const Sentence& lead, std::mt19937_64& random) {
  std::optional<Plan> plan;
  if (chance(0.75, random)) {
    plan = variations(lead, 1, random);
  } else if (const Sentence* other = chance(0.7, random) ? partners_.with_same_domain(lead, random)
                                                         : partners_.any_command(random);
             other != nullptr && !means_the_same(lead, *other)) {
    plan = {{&lead}, {other}};
  }
  if (plan) {
    plan->front().ranges["request"] = {0, lead.size()};
    plan->back().ranges["other"] = {0, plan->back().sentence->size()};
  }
  return plan;
}

std::optional<Plan> SpeechGenerator::on_one_object(const Sentence& lead,
                                                   std::mt19937_64& random) const {
  const std::vector<const Slot*> slots = lead.slots_in({0, lead.size()});
  if (slots.empty()) {
    return std::nullopt;
  }
  const Slot& slot = *pick(slots, random);
  WordRange object = lead.words_of(slot);
  // A value of which there can be several mostly describes the next word: "the rear seat".
  object.past += real_.traits(lead, slot).takes_several ? 1 : 0;
  if (object.past > lead.size() || lexicon_.conjunction.at_end_of(lead[object]) > 0) {
    return std::nullopt;
  }
  return partners_.with_same_object(lead, object, random);
}

auto SpeechGenerator::repeated_value(Plan plan) const -> Draft {
  std::set<std::string> names;
  for (Excerpts& each : plan) {
    const std::vector<const Slot*> own = each.sentence->slots_in(own_words(each));
    if (own.size() != 1 || !real_.traits(*each.sentence, *own.front()).repeated ||
        each.sentence->words_of(*own.front()).past != own_words(each).past) {
      return std::nullopt;
    }
    names.insert(each.sentence->intent().name + '\t' + own.front()->name);
    each.meant = true;
    each.adds_values = &each != &plan.front();
  }
  return names.size() == 1 ? Draft({std::move(plan), "repeated_value", true}) : std::nullopt;
}

auto SpeechGenerator::shared_verb(const Sentence& lead, std::mt19937_64& random) -> Draft {
  const bool three = chance(0.2, random);
  std::optional<Plan> plan = variations(lead, three ? 2 : 1, random);
  if (!plan || !may_be_object(lead, own_words(plan->front()), random)) {
    return std::nullopt;
  }
  if (single_slots_of(plan->front()).empty() && !lead.slots_in(own_words(plan->front())).empty()) {
    return three ? std::nullopt : repeated_value(std::move(*plan));
  }
  for (Excerpts& each : *plan) {
    // It needs a value that the first intent could not take as well, or else another intent.
    const bool has_values = !each.sentence->slots_in(own_words(each)).empty();
    if (has_values
            ? single_slots_of(each).empty()
            : &each != &plan->front() && each.sentence->intent().name == lead.intent().name) {
      return std::nullopt;
    }
    each.meant = true;
  }
  return Sketch{std::move(*plan), three ? "shared_verb_of_three" : ""};
}

auto SpeechGenerator::shared_object(const Sentence& lead, std::mt19937_64& random) -> Draft {
  std::optional<Plan> plan = on_one_object(lead, random);
  if (!plan) {
    return std::nullopt;
  }
  plan->front().meant = plan->back().meant = true;
  return Sketch{std::move(*plan), {}};
}

auto SpeechGenerator::contrast(const Sentence& lead, std::mt19937_64& random) -> Draft {
  // "All the lights but not the hall's" is an exception, and must not be read as all of them.
  std::optional<Plan> plan =
      lexicon_.universal.is_among(lead.words) ? std::nullopt : pair(lead, random);
  if (!plan) {
    return std::nullopt;
  }
  plan->front().meant = true;
  return Sketch{std::move(*plan), {}};
}

auto SpeechGenerator::correction(const Sentence& lead, std::mt19937_64& random) -> Draft {
  const bool of_verb = lead.mood == Sentence::Mood::command && chance(0.2, random);
  std::optional<Plan> plan = of_verb ? on_one_object(lead, random) : pair(lead, random);
  if (!plan) {
    return std::nullopt;
  }
  plan->back().meant = true;
  const bool of_value = plan->front().ranges.contains("first") && chance(0.75, random);
  return Sketch{std::move(*plan), of_verb    ? "verb_correction"
                                  : of_value ? "value_correction"
                                             : "request_correction"};
}

auto SpeechGenerator::exception(const Sentence& lead, std::mt19937_64& random) -> Draft {
  const Sentence& other = *partners_.with_same_intent(lead, random);
  const std::optional<WordRange> value = any_value(other, random);
  const bool of_all = lexicon_.universal.is_among(lead.words);
  // Most commands have nothing to make an exception to.
  if (!value || !may_be_object(other, *value, random) || (!of_all && chance(0.8, random))) {
    return std::nullopt;
  }
  return Sketch{{in_words(lead, false), {&other, {{"value", *value}}}},
                of_all ? "exception_to_all" : ""};
}

auto SpeechGenerator::no_action(const Sentence& lead, std::mt19937_64& random) -> Draft {
  std::optional<Plan> plan = chance(0.5, random) ? pair(lead, random) : std::nullopt;
  Sketch sketch{plan ? std::move(*plan) : Plan{{&lead}}, {}};
  sketch.plan.front().ranges.merge(in_words(lead, false).ranges);
  return sketch;
}

auto SpeechGenerator::question(const Sentence& lead, std::mt19937_64& random) -> Draft {
  if (real_.has_questions(lead)) {
    return std::nullopt;
  }
  Plan plan = {in_words(lead, false)};
  if (const std::optional<WordRange> value = any_value(lead, random)) {
    plan.front().ranges["value"] = *value;
  }
  return Sketch{std::move(plan), {}};
}

auto SpeechGenerator::disfluency(const Sentence& lead, std::mt19937_64& random) -> Draft {
  const int cut = 1 + static_cast<int>(random() % lead.size());
  if (!lead.can_cut(cut)) {
    return std::nullopt;
  }
  Excerpts words = in_words(lead, true);
  words.ranges.insert({{"before", {0, cut}}, {"after", {cut, lead.size()}}});
  return Sketch{{std::move(words), {&lead, {{"echo", {cut - 1, cut}}}}}, {}};
}

auto SpeechGenerator::aside(const Sentence& lead, std::mt19937_64& /*random*/) -> Draft {
  // What follows a message or a task is more of it.
  const auto ends_it = [&](const Slot* slot) {
    return lead.words_of(*slot).past == lead.size() && real_.traits(lead, *slot).has_long_values;
  };
  return std::ranges::any_of(lead.slots_in({0, lead.size()}), ends_it)
             ? std::nullopt
             : Draft({{in_words(lead, true)}, {}, true});
}

}  // namespace espalier

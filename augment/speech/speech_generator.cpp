#include "augment/speech/speech_generator.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "augment/edit.h"
#include "augment/sample.h"
#include "augment/speech/conditions.h"
#include "io/unicode.h"

namespace espalier {
namespace {

/// Draws for each row that is wanted, before a kind is given up on.
constexpr int draws_per_row = 20;
/// In words. Anything longer is said again in full, rather than corrected or listed in part.
constexpr int longest_variation = 6;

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
  /// The rows that it is made of.
  enum class Of { any, commands, messages, conditionals, none };

  /// Its name is also the rule of the phrases, unless the sketch names another.
  RowSource source;
  Of of;
  Draft (SpeechGenerator::*draft)(const Sentence&, std::mt19937_64&) = nullptr;
};

SpeechGenerator::SpeechGenerator(RealRows& real)
    : real_(real),
      lexicon_(real.lexicon()),
      partners_(real.sentences(), lexicon_),
      small_talk_(real) {
  for (const Sentence& sentence : real.sentences()) {
    if (sentence.record.frame.intent_count() == 1 &&
        has_slot(sentence, {0, sentence.size()}, &SlotTraits::is_quoted)) {
      messages_.push_back(&sentence);
    }
    if (sentence.record.frame.intent_count() == 1 && real.traits(sentence).condition != nullptr) {
      conditionals_.push_back(&sentence);
    }
  }
}

std::vector<Record> SpeechGenerator::make(const AugmentConfig& config, std::size_t real_rows,
                                          std::mt19937_64& random) {
  using enum Kind::Of;
  static constexpr auto kinds = std::to_array<Kind>({
      {RowSource::shared_verb, any, &SpeechGenerator::shared_verb},
      {RowSource::shared_object, commands, &SpeechGenerator::shared_object},
      {RowSource::negation, commands, &SpeechGenerator::no_action},
      {RowSource::contrast, any, &SpeechGenerator::contrast},
      {RowSource::exception, commands, &SpeechGenerator::exception},
      {RowSource::correction, any, &SpeechGenerator::correction},
      {RowSource::cancellation, any, &SpeechGenerator::cancellation},
      {RowSource::reported, commands, &SpeechGenerator::no_action},
      {RowSource::question, commands, &SpeechGenerator::question},
      {RowSource::condition, conditionals, &SpeechGenerator::condition},
      {RowSource::quotation, messages, &SpeechGenerator::quotation},
      {RowSource::small_talk, none},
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

const Sentence* SpeechGenerator::draw_lead(const Kind& kind, std::mt19937_64& random) const {
  if (kind.of == Kind::Of::messages) {
    return messages_.empty() ? nullptr : pick(messages_, random);
  }
  // To fill a slot takes more rows to learn than to leave a command out.
  if (kind.of == Kind::Of::conditionals && !conditionals_.empty() && chance(0.4, random)) {
    return pick(conditionals_, random);
  }
  return kind.of == Kind::Of::commands ? partners_.any_command(random) : partners_.any(random);
}

std::optional<Record> SpeechGenerator::try_once(const Kind& kind, std::mt19937_64& random) {
  if (kind.of == Kind::Of::none) {
    const std::optional<std::string> talk = small_talk_.say(random);
    return talk ? std::optional(Record{.input = *talk, .source = kind.source}) : std::nullopt;
  }
  scratch_.clear();
  const Sentence* lead = draw_lead(kind, random);
  const Draft sketch = lead == nullptr ? std::nullopt : (this->*kind.draft)(*lead, random);
  const Template* wording =
      sketch ? real_.phrases().find(sketch->rule.empty() ? name_of(kind.source) : sketch->rule)
             : nullptr;
  if (!sketch || wording == nullptr) {
    return std::nullopt;
  }
  std::optional<SyntheticRow> made =
      realize(sketch->plan, *wording, lexicon_, real_.things(random), random);
  if (!made || (kind.source == RowSource::condition ? !settle_condition(sketch->plan, real_, *made)
                                                    : contradicts_real_rows(*made, *sketch))) {
    return std::nullopt;
  }
  if (sketch->gains) {
    const auto value = made->placements.find("value");
    if (value == made->placements.end()) {
      return std::nullopt;
    }
    add_slot(*sketch->gains, value->second, made->record);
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

bool SpeechGenerator::is_request(const Sentence& sentence) const {
  return sentence.mood == Sentence::Mood::command ||
         (real_.traits(sentence).questions <= 0.5 &&
          !sentence.slots_in({0, sentence.size()}).empty());
}

bool SpeechGenerator::has_slot(const Sentence& sentence, WordRange range,
                               bool SlotTraits::* trait) const {
  return std::ranges::any_of(sentence.slots_in(range), [&](const Slot* slot) {
    return real_.traits(sentence, *slot).*trait;
  });
}

std::set<std::string> SpeechGenerator::single_slots_of(const Excerpts& aligned) const {
  std::set<std::string> names;
  for (const Slot* slot : aligned.sentence->slots_in(own_words(aligned))) {
    const SlotTraits traits = real_.traits(*aligned.sentence, *slot);
    if (!traits.takes_several && !traits.describes) {
      names.insert(slot->name);
    }
  }
  return names;
}

std::set<std::string> SpeechGenerator::single_values_of(const Sentence& sentence) const {
  std::set<std::string> values;
  for (const Slot& slot : sentence.intent().slots) {
    if (const SlotTraits traits = real_.traits(sentence, slot);
        !traits.repeated && !traits.describes && !traits.excludes) {
      values.insert(slot.value);
    }
  }
  return values;
}

bool SpeechGenerator::shares_a_description(const Excerpts& aligned) const {
  const auto holds_one = [&](std::string_view part) {
    const auto has = [&](bool SlotTraits::* trait) {
      return has_slot(*aligned.sentence, aligned.ranges.at(part), trait);
    };
    return has(&SlotTraits::describes) || has(&SlotTraits::excludes) ||
           has(&SlotTraits::can_be_excluded);
  };
  return holds_one("start") || holds_one("end");
}

bool SpeechGenerator::differs_in_what_can_be_excluded(const Plan& plan) const {
  const Excerpts& last = plan.back();
  return last.ranges.contains("second") &&
         has_slot(*last.sentence, own_words(last), &SlotTraits::can_be_excluded);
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
  const bool by_verb = is_request(lead) && chance(0.5, random);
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
  std::optional<Plan> plan = partners_.with_same_object(lead, object, random);
  // "A large" is no object.
  const auto ends_in_a_description = [&](const Excerpts& each) {
    const int past = each.ranges.at("object").past;
    return has_slot(*each.sentence, {past - 1, past}, &SlotTraits::describes);
  };
  return plan && std::ranges::none_of(*plan, ends_in_a_description) ? plan : std::nullopt;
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
  std::optional<Plan> plan =
      is_request(lead) ? variations(lead, three ? 2 : 1, random) : std::nullopt;
  if (!plan || !may_be_object(lead, own_words(plan->front()), random)) {
    return std::nullopt;
  }
  if (single_slots_of(plan->front()).empty() && !lead.slots_in(own_words(plan->front())).empty()) {
    return three ? std::nullopt : repeated_value(std::move(*plan));
  }
  if (shares_a_description(plan->front())) {
    return std::nullopt;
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
  // What is asked of it must differ by more than a description.
  if (!plan || (lead.intent().name == plan->back().sentence->intent().name &&
                single_values_of(lead) == single_values_of(*plan->back().sentence))) {
    return std::nullopt;
  }
  plan->front().meant = plan->back().meant = true;
  return Sketch{std::move(*plan), {}};
}

auto SpeechGenerator::exclusion(const Sentence& lead, std::string_view rule,
                                std::mt19937_64& random) const -> Draft {
  const auto& [other, slot] = pick(real_.traits(lead).excluded, random);
  const auto is_in_the_way = [&](const Slot& own) {
    return own.name == slot->name || own.value == slot->value;
  };
  if (std::ranges::any_of(lead.intent().slots, is_in_the_way)) {
    return std::nullopt;
  }
  return Sketch{.plan = {in_words(lead, true), {other, {{"value", other->words_of(*slot)}}}},
                .rule = rule,
                .gains = *slot};
}

auto SpeechGenerator::contrast(const Sentence& lead, std::mt19937_64& random) -> Draft {
  const IntentTraits& traits = real_.traits(lead);
  if (!is_request(lead) || has_slot(lead, {0, lead.size()}, &SlotTraits::is_quoted)) {
    return std::nullopt;
  }
  if (!traits.excluded.empty() && !traits.excludes_from_all && chance(0.5, random)) {
    return exclusion(lead, "exclusion", random);
  }
  // "All the lights but not the hall's" is an exception, and must not be read as all of them.
  std::optional<Plan> plan =
      lexicon_.universal.is_among(lead.words) ? std::nullopt : pair(lead, random);
  if (!plan || differs_in_what_can_be_excluded(*plan)) {
    return std::nullopt;
  }
  plan->front().meant = true;
  return Sketch{std::move(*plan), {}};
}

auto SpeechGenerator::correction(const Sentence& lead, std::mt19937_64& random) -> Draft {
  const bool of_verb = lead.mood == Sentence::Mood::command && chance(0.2, random);
  std::optional<Plan> plan = of_verb ? on_one_object(lead, random) : pair(lead, random);
  if (!plan || differs_in_what_can_be_excluded(*plan) ||
      has_slot(lead, {0, lead.size()}, &SlotTraits::is_quoted)) {
    return std::nullopt;
  }
  plan->back().meant = true;
  const bool of_value = plan->front().ranges.contains("first") && chance(0.75, random);
  return Sketch{std::move(*plan), of_verb    ? "verb_correction"
                                  : of_value ? "value_correction"
                                             : "request_correction"};
}

auto SpeechGenerator::exception(const Sentence& lead, std::mt19937_64& random) -> Draft {
  const bool of_all = lexicon_.universal.is_among(lead.words);
  const std::string_view rule = of_all ? "exception_to_all" : "exception";
  // Most commands have nothing to make an exception to.
  if (!of_all && chance(0.8, random)) {
    return std::nullopt;
  }
  if (const IntentTraits& traits = real_.traits(lead); !traits.excluded.empty()) {
    return of_all || !traits.excludes_from_all ? exclusion(lead, rule, random) : std::nullopt;
  }
  const Sentence& other = *partners_.with_same_intent(lead, random);
  const std::optional<WordRange> value = any_value(other, random);
  if (!value || !may_be_object(other, *value, random) || real_.is_open_ended(lead)) {
    return std::nullopt;
  }
  return Sketch{{in_words(lead, false), {&other, {{"value", *value}}}}, rule};
}

auto SpeechGenerator::no_action(const Sentence& lead, std::mt19937_64& random) -> Draft {
  std::optional<Plan> plan = chance(0.5, random) ? pair(lead, random) : std::nullopt;
  Sketch sketch{plan ? std::move(*plan) : Plan{{&lead}}, {}};
  sketch.plan.front().ranges.merge(in_words(lead, false).ranges);
  return sketch;
}

auto SpeechGenerator::cancellation(const Sentence& lead, std::mt19937_64& random) -> Draft {
  // It takes back all that came before it, whatever that was about.
  const Sentence* other = chance(0.5, random) ? partners_.any_command(random) : nullptr;
  Draft sketch =
      other == nullptr
          ? no_action(lead, random)
          : Sketch{{in_words(lead, false), {other, {{"other", {0, other->size()}}}}}, {}};
  const auto is_message = [&](const Excerpts& each) {
    return has_slot(*each.sentence, {0, each.sentence->size()}, &SlotTraits::is_quoted);
  };
  return !sketch || std::ranges::any_of(sketch->plan, is_message) ? std::nullopt : sketch;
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

auto SpeechGenerator::condition(const Sentence& lead, std::mt19937_64& random) -> Draft {
  const SlotSpec* slot = real_.traits(lead).condition;
  if (!is_request(lead) || real_.traits(lead).questions > 0.5 ||
      (slot != nullptr && find_named(lead.intent().slots, slot->name) != nullptr)) {
    return std::nullopt;
  }
  const Sentence* other = slot == nullptr ? partners_.any_command(random) : nullptr;
  if (other == nullptr || real_.traits(*other).condition != nullptr) {
    return Sketch{{in_words(lead, false)}, {}};
  }
  const bool is_for_now = chance(0.08, random);
  return Sketch{{in_words(lead, false), {other, {{"other", {0, other->size()}}}, is_for_now}},
                is_for_now ? "now_and_later" : ""};
}

auto SpeechGenerator::quotation(const Sentence& lead, std::mt19937_64& random) -> Draft {
  const WordSource any_request = [&] {
    const Sentence& other = *partners_.any(random);
    return text_at(other.record.input, other.offsets({0, other.size()}));
  };
  const std::string words = real_.phrases().say("dictation", random, any_request);
  const Slot& slot = *pick(lead.slots_in({0, lead.size()}), random);
  Record row = lead.record;
  const Offsets said = slot.offsets.value_or(Offsets{});
  if (!real_.traits(lead, slot).is_quoted || slot.child || words.empty() ||
      !is_free(row.frame, said) || !replace(row, said, words)) {
    return std::nullopt;
  }
  return Sketch{{in_words(scratch_.emplace_back(std::move(row), lexicon_), true)}, {}};
}

}  // namespace espalier

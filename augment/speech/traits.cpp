#include "augment/speech/traits.h"

#include <algorithm>

#include "io/unicode.h"

namespace espalier {
namespace {

/// How many of some rows show something.
struct Frequency {
  int with = 0;
  int all = 0;

  void add(bool shows) {
    with += shows ? 1 : 0;
    ++all;
  }

  double share() const { return static_cast<double>(with) / std::max(all, 1); }
};

/// What the uses of one slot show.
struct SlotUses {
  std::vector<SaidValue> all;
  std::set<std::string> values;
  Frequency conjunctions;
  Frequency long_values;
  /// A template makes up a long value now and then, whatever its slot is for.
  Frequency long_drawn_values;
  Frequency pronouns;
  Frequency ends_row;
  Frequency times;
  Frequency conditions;
  Frequency after_without;
  Frequency in_noun_phrase;
  /// By the slot whose value comes right after.
  std::map<std::string, int> followers;
};

bool has_type(const SlotSpec& slot, ValueType type) {
  return std::ranges::count(slot.rule.types, type, &TypeRule::type) > 0;
}

/// Whether the run of values that `slot` is in begins with a number, or after an article.
bool is_in_noun_phrase(const Sentence& row, const Slot& slot, const IntentSpec& spec,
                       const Lexicon& lexicon) {
  const int first = row.words_of(slot).first;
  for (const Slot* before : row.slots_in({0, first})) {
    if (row.words_of(*before).past == first) {
      return is_in_noun_phrase(row, *before, spec, lexicon);
    }
  }
  return row.words[first].key.find_first_of("0123456789") == 0 ||
         has_type(*find_named(spec.slots, slot.name), ValueType::number) ||
         has_type(*find_named(spec.slots, slot.name), ValueType::integer) ||
         lexicon.article.at_end_of(row[{0, first}]) > 0;
}

void count_use(const Sentence& row, const Slot& slot, const IntentSpec& spec,
               const Lexicon& lexicon, SlotUses& uses) {
  const WordRange range = row.words_of(slot);
  const std::span words = row[range];
  uses.values.insert(squeeze(slot.value));
  uses.conjunctions.add(lexicon.conjunction.is_among(words));
  (row.record.source == RowSource::from_template ? uses.long_drawn_values : uses.long_values)
      .add(words.size() >= 5);
  uses.pronouns.add(words.size() > 1 && lexicon.pronoun.is_among(words));
  uses.ends_row.add(range.past == row.size());
  uses.times.add(lexicon.time_word.is_among(words));
  uses.conditions.add(lexicon.condition_word.is_among(words));
  uses.in_noun_phrase.add(is_in_noun_phrase(row, slot, spec, lexicon));
  if (uses.all.empty() || uses.all.back().sentence != &row) {
    uses.after_without.add(
        lexicon.without.is_among(row[{std::max(range.first - 4, 0), range.first}]));
  }
  uses.all.push_back({&row, &slot});
  for (const Slot* later : row.slots_in({range.past, row.size()})) {
    if (row.words_of(*later).first == range.past && later->name != slot.name) {
      ++uses.followers[later->name];
    }
  }
}

bool is_called_a_message(std::string name, const Lexicon& lexicon) {
  std::ranges::replace(name, '_', ' ');
  return lexicon.message_word.at_end_of(spoken_words(name)) > 0;
}

bool describes(const SlotUses& own, const std::map<std::string, SlotUses>& all) {
  const auto is_of_a_thing = [](const SlotUses& uses) { return uses.in_noun_phrase.share() > 0.4; };
  std::size_t before_things = 0;
  for (const auto& [name, count] : own.followers) {
    before_things += is_of_a_thing(all.at(name)) ? count : 0;
  }
  return is_of_a_thing(own) && 5 * before_things > own.all.size();
}

void note_exclusions(const std::map<std::string, SlotUses>& uses, const Lexicon& lexicon,
                     IntentTraits& traits) {
  std::set<std::string> values;
  Frequency from_all;
  for (const auto& [sentence, slot] : traits.excluded) {
    values.insert(squeeze(slot->value));
    from_all.add(lexicon.universal.is_among(sentence->words));
  }
  traits.excludes_from_all = from_all.share() > 0.5;
  for (const auto& [name, own] : uses) {
    const auto is_excluded = [&](const std::string& value) { return values.contains(value); };
    traits.slots[name].can_be_excluded =
        !traits.excludes_from_all &&
        4 * std::ranges::count_if(own.values, is_excluded) > std::ssize(own.values);
  }
}

}  // namespace

IntentTraits traits_of(const IntentSpec& spec, const std::vector<const Sentence*>& rows,
                       const Lexicon& lexicon) {
  std::map<std::string, SlotUses> uses;
  Frequency questions;
  Frequency times;
  Frequency conditions;
  for (const Sentence* row : rows) {
    questions.add(row->mood == Sentence::Mood::question);
    times.add(lexicon.time_word.is_among(row->words));
    conditions.add(lexicon.condition_word.is_among(row->words));
    for (const Slot* slot : row->slots_in({0, row->size()})) {
      count_use(*row, *slot, spec, lexicon, uses[slot->name]);
    }
  }

  IntentTraits traits{.questions = questions.share()};
  if (const auto marked = std::ranges::find_if(spec.slots, &SlotSpec::condition);
      marked != spec.slots.end()) {
    traits.condition = &*marked;
  } else {
    // Rows that often say such words outside their slots have no use for them.
    traits.takes_times = times.share() > 0.15;
    traits.takes_conditions = conditions.share() > 0.15;
  }
  for (const SlotSpec& slot : spec.slots) {
    traits.takes_times |=
        !slot.condition && (has_type(slot, ValueType::time) || has_type(slot, ValueType::duration));
    const auto found = uses.find(slot.name);
    if (found == uses.end()) {
      continue;
    }
    const SlotUses& own = found->second;
    const bool is_open = slot.rule.span && slot.rule.lists.empty();
    const SlotTraits& added = traits.slots[slot.name] = {
        .repeated = slot.repeated,
        .takes_several = slot.repeated || own.conjunctions.share() > 0.02,
        .has_long_values = own.long_values.share() > 0.05 || own.long_drawn_values.share() > 0.3,
        .is_quoted = is_open && !slot.condition && own.ends_row.share() > 0.3 &&
                     (own.pronouns.share() > 0.25 || is_called_a_message(slot.name, lexicon)),
        .describes = describes(own, uses),
        .excludes = !slot.required && own.after_without.share() > 0.6};
    if (added.excludes) {
      std::ranges::copy(own.all, std::back_inserter(traits.excluded));
    }
    if (!slot.condition && !added.is_quoted) {
      const bool holds_times = own.times.share() > 0.3;
      traits.takes_times |= holds_times;
      traits.takes_conditions |= own.conditions.share() > (holds_times ? 0.01 : 0.1);
    }
  }
  note_exclusions(uses, lexicon, traits);
  return traits;
}

}  // namespace espalier

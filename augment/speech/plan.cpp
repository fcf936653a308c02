#include "augment/speech/plan.h"

#include <algorithm>
#include <array>

#include "augment/edit.h"
#include "augment/expand.h"
#include "augment/sample.h"
#include "grammar/each_slot.h"

namespace espalier {
namespace {

/// Shared words must also be as long, or a slot within them would move.
bool is_same_word(const SpokenWord& one, const SpokenWord& other) {
  return one.key == other.key &&
         one.offsets.end - one.offsets.start == other.offsets.end - other.offsets.start;
}

/// Where the words at `said` went, if anywhere.
std::optional<Offsets> placed_at(Offsets said, const Excerpts& source,
                                 const Placements& placements) {
  std::optional<int> shift;
  for (const auto& [name, range] : source.ranges) {
    const auto placed = placements.find(name);
    if (placed == placements.end() || range.size() == 0) {
      continue;
    }
    const auto [start, end] = source.sentence->offsets(range);
    if (start <= said.start && said.end <= end &&
        end - start == placed->second.end - placed->second.start) {
      // After a false start, the words that count are the later ones.
      shift = std::max(shift.value_or(placed->second.start - start), placed->second.start - start);
    }
  }
  return shift ? std::optional(Offsets{said.start + *shift, said.end + *shift}) : std::nullopt;
}

bool add_intents(const Excerpts& source, const Placements& placements, Record& row) {
  Frame frame = source.sentence->record.frame;
  bool complete = true;
  for_each_slot(frame, [&](const Domain&, const Intent&, Slot& slot) {
    if (slot.offsets) {
      slot.offsets = placed_at(*slot.offsets, source, placements);
      complete &= slot.offsets.has_value();
      (slot.raw ? *slot.raw : slot.value) = text_at(row.input, slot.offsets.value_or(Offsets{}));
    }
  });
  for_each_request(frame, [&](const Domain& domain, const Intent& intent) {
    if (!source.adds_values) {
      row.frame.append(domain.name, intent);
      return;
    }
    std::vector<Slot>& slots = row.frame.domains.back().intents.back().slots;
    for (const Slot& slot : intent.slots) {
      if (slot.offsets && std::ranges::count(slots, slot.offsets, &Slot::offsets) == 0) {
        slots.push_back(slot);
      }
    }
  });
  return complete;
}

/// Finds the phrase's own first words among those of `made`.
void find_phrase(const std::vector<Offsets>& filled, const Lexicon& lexicon, SyntheticRow& made) {
  const std::vector<SpokenWord> words = spoken_words(made.record.input);
  const auto is_filled = [&](const SpokenWord& word) {
    return std::ranges::any_of(filled, [&](Offsets range) {
      return range.start <= word.offsets.start && word.offsets.start < range.end;
    });
  };
  const auto first = std::ranges::find_if_not(words, is_filled);
  const auto past = std::find_if(first, words.end(), is_filled);
  // "But the" is the same phrase as "but".
  const bool goes_on = first != words.begin() && past - first > 1;
  made.phrase =
      key_of({first, past - (goes_on ? std::min(lexicon.article.at_end_of({first, past}), 1) : 0)});
  if (first == words.begin()) {
    made.next = key_of({past, past + std::min<std::ptrdiff_t>(2, words.end() - past)});
  }
}

}  // namespace

std::optional<Plan> align(std::span<const Sentence* const> sentences, const Lexicon& lexicon,
                          std::mt19937_64& random) {
  const Sentence& lead = *sentences.front();
  const auto all = [&](const auto& holds) {
    return std::ranges::all_of(sentences, [&](const Sentence* each) { return holds(*each); });
  };
  int start = 0;
  int end = 0;
  const auto has_room = [&](const Sentence& each) { return start + end + 1 < each.size(); };
  while (all(has_room) && all([&](const Sentence& each) {
           return is_same_word(each.words[start], lead.words[start]);
         })) {
    ++start;
  }
  while (all(has_room) && all([&](const Sentence& each) {
           return is_same_word(each.words.rbegin()[end], lead.words.rbegin()[end]);
         })) {
    ++end;
  }
  // Speakers mostly say an article again, and sometimes a preposition. One Chinese character is
  // neither.
  for (int left = lexicon.article.empty() ? 0 : 2;
       left > 0 && start > 1 && lead.slots_in({start - 1, start}).empty(); --left) {
    const bool is_article = lexicon.article.at_end_of(lead[{0, start}]) > 0;
    if (!chance(is_article ? 0.75 : 0.3 * (left - 1), random)) {
      break;
    }
    --start;
  }
  while (!all([&](const Sentence& each) { return each.can_cut(start); })) {
    --start;
  }
  while (!all([&](const Sentence& each) { return each.can_cut(each.size() - end); })) {
    --end;
  }
  if (start + end == 0) {
    return std::nullopt;
  }
  constexpr std::array<std::string_view, 3> names = {"first", "second", "third"};
  Plan plan;
  for (const Sentence* each : sentences) {
    const int past = each->size() - end;
    plan.push_back({each,
                    {{"start", {0, start}},
                     {names[plan.size()], {start, past}},
                     {"end", {past, each->size()}}}});
  }
  return plan;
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

std::optional<SyntheticRow> realize(const Plan& plan, const Template& wording,
                                    const Lexicon& lexicon, const WordSource& any_word,
                                    std::mt19937_64& random) {
  SyntheticRow made;
  std::vector<Offsets> filled;
  bool complete = true;
  Expansion expansion(lexicon.phrases.rules(), random, [&](const Template& part, Expansion& own) {
    const auto source = std::ranges::find_if(
        plan, [&](const Excerpts& each) { return each.ranges.contains(part.name); });
    if (!part.parts.empty()) {
      made.placements[part.name] =
          own.out.add_verbatim(lexicon.phrases.say(part.parts.front(), random, any_word));
    } else if (source == plan.end()) {
      complete &= part.name == "unknown" || part.name == "word";
      filled.push_back(
          own.out.add_verbatim(part.name == "word" ? any_word() : made_up_word(random)));
    } else if (const WordRange range = source->ranges.at(part.name); range.size() > 0) {
      const Sentence& sentence = *source->sentence;
      filled.push_back(
          own.out.add_verbatim(text_at(sentence.record.input, sentence.offsets(range))));
      made.placements[part.name] = filled.back();
    }
  });
  expansion.expand(wording);
  made.record.input = expansion.out.text();
  for (const Excerpts& source : plan) {
    complete = complete && (!source.meant || add_intents(source, made.placements, made.record));
    // A name is listed whether or not it is meant.
    std::ranges::copy(source.sentence->record.lists, std::back_inserter(made.record.lists));
  }
  if (!complete || filled.empty()) {
    return std::nullopt;
  }
  find_phrase(filled, lexicon, made);
  return made;
}

}  // namespace espalier

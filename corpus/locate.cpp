#include "corpus/locate.h"

#include <fmt/format.h>
#include <algorithm>
#include <limits>
#include <ranges>

#include "grammar/each_slot.h"
#include "io/quoting.h"

namespace espalier {
namespace {

/// A slot of the frame, and where it might have been said.
struct Mention {
  Slot* slot = nullptr;
  /// Its intent's position in the frame.
  int intent = 0;
  ValueId listed = ValueId::none;
  std::vector<TokenSpan> candidates = {};
  std::optional<TokenSpan> chosen = std::nullopt;
  /// The place among the mentions of the slot that holds its intent, or -1.
  int holder = -1;
  int depth = 0;
};

std::vector<TokenSpan> candidates_of(const Mention& mention, const Field& field, bool trust_offsets,
                                     const Utterance& utterance, const Grammar& grammar,
                                     const SpanTable& table) {
  const Automaton automaton = grammar.automaton(table);
  const Slot& slot = *mention.slot;
  const bool listed = mention.listed != ValueId::none;
  std::vector<TokenSpan> spans;
  if (slot.offsets) {
    if (const auto span = utterance.covering(*slot.offsets)) {
      spans = {*span};
    }
  } else if (slot.raw || !listed) {
    const std::string words = utterance.alike(slot.raw.value_or(slot.value)).folded();
    spans = whole_occurrences(utterance, words);
    spans = spans.empty() ? utterance.occurrences(words) : spans;
  } else if (!trust_offsets) {
    for (RowRange rest = automaton.spans.rules[field.rule]; rest.first < rest.past; ++rest.first) {
      const Match& match = automaton.spans.matches[rest.first];
      spans.push_back({match.first, match.last});
    }
  }
  std::erase_if(spans, [&](TokenSpan span) {
    const Match* match = automaton.find_match(field, span.first, span.last);
    if (match != nullptr) {
      return listed && std::ranges::count(table.entries_of(*match), mention.listed) == 0;
    }
    // An entry that is only part of a number is no match, but `span` takes its words.
    return !(field.any_span || slot.child) ||
           (listed && (slot.raw || !table.numbers.is_cut_by(span)));
  });
  // "turn on" and its "on" are one mention, not two.
  const std::vector<TokenSpan> all = spans;
  std::erase_if(spans, [&](TokenSpan inner) {
    return std::ranges::any_of(all, [&](TokenSpan outer) {
      return outer != inner && outer.first <= inner.first && inner.last <= outer.last;
    });
  });
  return spans;
}

/// How badly `span` fits among the mentions that have a place already.
double misfit(const Mention& mention, TokenSpan span, const std::vector<Mention>& mentions) {
  constexpr double same_slot_twice = 1000;
  constexpr double taken_by_other_intent = 20;
  constexpr double intents_out_of_order = 5;
  constexpr double slots_out_of_order = 1.5;
  double cost = 0;
  int nearest = std::numeric_limits<int>::max();
  for (const Mention& other : mentions) {
    if (!other.chosen || other.holder != mention.holder) {
      continue;
    }
    const int gap = std::max(span.first - other.chosen->last, other.chosen->first - span.last);
    const bool out_of_order = gap > 0 && (&mention < &other) != (span < *other.chosen);
    if (other.intent != mention.intent) {
      cost += gap <= 0 ? taken_by_other_intent : 0;
      cost += out_of_order ? intents_out_of_order : 0;
    } else if (gap <= 0 && other.slot->name == mention.slot->name) {
      cost += same_slot_twice;
    } else {
      cost += gap <= 0 || out_of_order ? slots_out_of_order : 0;
      nearest = std::min(nearest, std::max(gap, 1));
    }
  }
  return cost + (nearest == std::numeric_limits<int>::max() ? 0 : nearest);
}

/// Of the mentions at one depth, those with one candidate are placed first, and guide the rest.
void choose(std::vector<Mention>& mentions, int depth) {
  auto own =
      mentions | std::views::filter([&](const Mention& each) { return each.depth == depth; });
  for (Mention& mention : own) {
    if (mention.holder >= 0) {
      const std::optional<TokenSpan> outer = mentions[mention.holder].chosen;
      std::erase_if(mention.candidates, [&](TokenSpan span) {
        return !outer || span.first < outer->first || span.last > outer->last;
      });
    }
    if (mention.candidates.size() == 1) {
      mention.chosen = mention.candidates.front();
    }
  }
  for (Mention& mention : own) {
    if (mention.candidates.size() > 1) {
      mention.chosen = std::ranges::min(
          mention.candidates, {}, [&](TokenSpan span) { return misfit(mention, span, mentions); });
    }
  }
}

}  // namespace

bool has_offsets(const Frame& frame) {
  bool any = false;
  for_each_slot(frame, [&](const Domain&, const Intent&, const Slot& slot) {
    any |= slot.offsets.has_value();
  });
  return any;
}

std::vector<TokenSpan> whole_occurrences(const Utterance& utterance, std::string_view folded) {
  std::vector<TokenSpan> spans = utterance.occurrences(folded);
  std::erase_if(spans, [&](TokenSpan span) { return utterance.folded(span) != folded; });
  return spans;
}

Record locate(Record record, const Grammar& grammar, std::vector<Problem>& problems,
              const Tokenizer& tokenizer) {
  const CompiledLists::Shared overlay = grammar.overlay(record.lists);
  const Utterance utterance = grammar.tokenize(tokenizer, record.input, overlay.get());
  // A template's row has lists only to show where its words are cut.
  const SpanTable spans = grammar.rules().match(
      utterance, record.source == RowSource::from_template ? nullptr : overlay);
  const bool trust_offsets = has_offsets(record.frame);

  std::vector<Mention> mentions;
  int position = 0;
  int deepest = 0;
  for_each_intent(record.frame, [&](const Domain& domain, Intent& intent) {
    const IntentId id = grammar.inventory().find_intent(domain.name, intent.name);
    const auto holder = std::ranges::find_if(mentions, [&](const Mention& each) {
      return each.slot->child && &*each.slot->child == &intent;
    });
    const int place = holder == mentions.end() ? -1 : static_cast<int>(holder - mentions.begin());
    const int depth = place < 0 ? 0 : holder->depth + 1;
    deepest = std::max(deepest, depth);
    for (Slot& slot : intent.slots) {
      const Field& field = *grammar.find_field(id, slot.name);
      Mention mention{&slot, position,
                      grammar.rules().lookup(field.rule, slot.value, spans.overlay.get())};
      mention.candidates = candidates_of(mention, field, trust_offsets, utterance, grammar, spans);
      mention.holder = place;
      mention.depth = depth;
      mentions.push_back(std::move(mention));
    }
    ++position;
  });
  for (int depth = 0; depth <= deepest; ++depth) {
    choose(mentions, depth);
  }

  for (const Mention& mention : mentions) {
    Slot& slot = *mention.slot;
    if (mention.chosen) {
      if (mention.listed == ValueId::none &&
          utterance.folded(*mention.chosen) !=
              utterance.alike(slot.raw.value_or(slot.value)).folded()) {
        problems.push_back(
            {Problem::Severity::warning, record.place,
             fmt::format("the value {} cuts a token, so it is learnt as {}", quote(slot.value),
                         quote(utterance.text(*mention.chosen)))});
      }
      slot.offsets = utterance.offsets(*mention.chosen);
    } else if (mention.listed != ValueId::none && !slot.child) {
      slot = {slot.name, grammar.rules().text_of(mention.listed, spans)};
    } else {
      throw InputError("inexpressible", fmt::format("no run of whole tokens gives {} the value {}",
                                                    quote(slot.name), quote(slot.value)));
    }
  }
  return record;
}

}  // namespace espalier

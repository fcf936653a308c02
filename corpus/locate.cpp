#include "corpus/locate.h"

#include <fmt/format.h>
#include <algorithm>
#include <limits>

#include "io/quoting.h"
#include "records/each_slot.h"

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
    return !field.any_span || (listed && (slot.raw || !table.numbers.is_cut_by(span)));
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
    if (!other.chosen) {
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

/// Mentions with one candidate are placed first, and guide the rest.
void choose(std::vector<Mention>& mentions) {
  for (Mention& mention : mentions) {
    if (mention.candidates.size() == 1) {
      mention.chosen = mention.candidates.front();
    }
  }
  for (Mention& mention : mentions) {
    if (mention.candidates.size() > 1) {
      mention.chosen = std::ranges::min(
          mention.candidates, {}, [&](TokenSpan span) { return misfit(mention, span, mentions); });
    }
  }
}

}  // namespace

bool has_offsets(const Frame& frame) {
  return std::ranges::any_of(frame.domains, [](const Domain& domain) {
    return std::ranges::any_of(domain.intents, [](const Intent& intent) {
      return std::ranges::any_of(intent.slots,
                                 [](const Slot& slot) { return slot.offsets.has_value(); });
    });
  });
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
  for_each_intent(record.frame, [&](const Domain& domain, Intent& intent) {
    const IntentId id = grammar.inventory().find_intent(domain.name, intent.name);
    for (Slot& slot : intent.slots) {
      const Field& field = *grammar.find_field(id, slot.name);
      Mention mention{&slot, position,
                      grammar.rules().lookup(field.rule, slot.value, spans.overlay.get())};
      mention.candidates = candidates_of(mention, field, trust_offsets, utterance, grammar, spans);
      mentions.push_back(std::move(mention));
    }
    ++position;
  });
  choose(mentions);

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
    } else if (mention.listed != ValueId::none) {
      slot = {slot.name, grammar.rules().text_of(mention.listed, spans)};
    } else {
      throw InputError("inexpressible", fmt::format("no run of whole tokens gives {} the value {}",
                                                    quote(slot.name), quote(slot.value)));
    }
  }
  return record;
}

}  // namespace espalier

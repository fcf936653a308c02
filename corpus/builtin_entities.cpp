#include "corpus/builtin_entities.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <algorithm>
#include <map>

#include "grammar/each_slot.h"
#include "io/quoting.h"
#include "ontology/narrow.h"
#include "ontology/pattern.h"
#include "ontology/value_types.h"
#include "values/reader.h"

namespace espalier {
namespace {

/// The values of `type` in one text, longest first, each without the words that change nothing.
std::vector<TokenSpan> mentions_of(ValueType type, const Utterance& text,
                                   const ValueReader& reader) {
  const SpokenNumbers numbers = reader.numbers(text);
  std::vector<TokenSpan> spans;
  reader.find(type, text, numbers, [&](TokenSpan span, double) { spans.push_back(span); });
  std::ranges::stable_sort(spans, {}, [](TokenSpan span) { return span.first - span.last; });

  const TypeRule rule{type};
  const auto meaning = [&](TokenSpan span) {
    return reader.resolve({&rule, 1}, text, numbers, span, Now{});
  };
  std::vector<TokenSpan> mentions;
  for (TokenSpan span : spans) {
    const std::optional<Resolved> whole = meaning(span);
    while (span.first < span.last && meaning({span.first + 1, span.last}) == whole) {
      ++span.first;
    }
    while (span.first < span.last && meaning({span.first, span.last - 1}) == whole) {
      --span.last;
    }
    // "100" could be one o'clock, but seldom is.
    const bool is_number = std::ranges::count(numbers.all, span, &values::SpokenNumber::span) > 0;
    // Nor is a short number a phone's.
    constexpr std::size_t shortest_code = 7;
    const bool is_short =
        type == ValueType::digits && whole && whole->digits.size() < shortest_code;
    if ((type != ValueType::time || !is_number) && !is_short) {
      mentions.push_back(span);
    }
  }
  return mentions;
}

/// Gives `intent` the slot if none of its own overlaps that, or else a child that has its words.
/// Returns whether it did. `name` is empty if `intent` has no place for it.
bool add_if_free(Slot slot, const std::string& name, const PartsOf& parts, Intent& intent) {
  const Offsets offsets = slot.offsets.value_or(Offsets{});
  const auto starts_before_its_end = [&](const Slot& other) {
    return other.offsets && other.offsets->start < offsets.end;
  };
  for (Slot& other : intent.slots) {
    if (const Offsets taken = other.offsets.value_or(Offsets{});
        starts_before_its_end(other) && taken.end > offsets.start) {
      const auto part = other.child ? parts.find(other.child->name) : parts.end();
      return other.child && taken.start <= offsets.start && offsets.end <= taken.end &&
             add_if_free(slot, part == parts.end() ? "" : part->second, parts, *other.child);
    }
  }
  if (!name.empty()) {
    slot.name = name;
    intent.slots.insert(std::ranges::find_if_not(intent.slots, starts_before_its_end), slot);
  }
  return !name.empty();
}

/// Gives the row's first intent a slot for each of `spans` that no slot overlaps yet. Returns how
/// many that is.
int label_free_spans(const std::string& name, const std::vector<TokenSpan>& spans,
                     const Utterance& text, const PartsOf& parts, Record& row) {
  int added = 0;
  for (const TokenSpan span : spans) {
    added += add_if_free({name, std::string(text.text(span)), std::nullopt, text.offsets(span)},
                         name, parts, row.frame.domains.front().intents.front());
  }
  return added;
}

}  // namespace

bool is_builtin_entity(const std::string& name) {
  return RE2::PartialMatch(name, R"(^(snips/|sys\.|builtin\.|AMAZON\.))");
}

std::optional<ValueType> type_of_builtin_entity(const std::string& name) {
  // In the order of ValueType.
  static const std::array<RE2, 7> names = {
      R"(snips/(number|amountOfMoney|temperature)|builtin\.(number|age|dimension|money|temperature))"
      R"(|sys\.(number|cardinal|age|temperature|unit-(currency|length|speed|volume|weight|area|information)))"
      R"(|AMAZON\.NUMBER)",
      R"(snips/ordinal|(builtin|sys)\.ordinal(V2)?|AMAZON\.Ordinal)",
      R"(snips/percentage|(builtin|sys)\.percentage)",
      R"(snips/duration|sys\.duration|AMAZON\.DURATION)",
      R"(snips/(datetime|date|time|datePeriod|timePeriod)|builtin\.datetime(V2)?)"
      R"(|sys\.(date|time|date-time|date-period|time-period)|AMAZON\.(DATE|TIME))",
      R"(sys\.number-integer)",
      R"(sys\.(number-sequence|phone-number)|builtin\.phonenumber|AMAZON\.(FOUR_DIGIT_NUMBER|PhoneNumber))"};
  const auto found =
      std::ranges::find_if(names, [&](const RE2& each) { return RE2::FullMatch(name, each); });
  return found == names.end() ? std::nullopt
                              : std::optional(static_cast<ValueType>(found - names.begin()));
}

std::optional<ValueType> type_of_dimension(const std::string& name) {
  using enum ValueType;
  static const std::map<std::string, ValueType> types = {
      {"number", number},       {"amount-of-money", number},   {"distance", number},
      {"quantity", number},     {"temperature", number},       {"volume", number},
      {"ordinal", ordinal},     {"duration", duration},        {"time", time},
      {"phone-number", digits}, {"credit-card-number", digits}};
  const auto found = types.find(name);
  return found == types.end() ? std::nullopt : std::optional(found->second);
}

bool give_type(const std::string& name, ValueType type, const std::string& language,
               const std::string& place, Corpus& corpus) try {
  check_type({type}, language);
  corpus.entities.by_name[name].type = type;
  return true;
} catch (const OntologyError& error) {
  corpus.warn(place, fmt::format("the entity {} takes any span, and is not resolved: {}",
                                 quote(name), error.what()));
  return false;
}

int label_mentions(const std::string& name, ValueType type, const std::string& language,
                   std::span<Record* const> rows, const PartsOf& parts) {
  int added = 0;
  for (Record* row : rows) {
    const Utterance text(row->input);
    const std::vector<TokenSpan> spans = mentions_of(type, text, ValueReader::of(language));
    if (const int more = label_free_spans(name, spans, text, parts, *row); more > 0) {
      row->labelled_by_type.insert(name);
      added += more;
    }
  }
  return added;
}

int label_mentions(const std::string& name, const Entity& entity, std::span<Record* const> rows,
                   const PartsOf& parts) {
  constexpr int most_tokens = 16;
  const std::vector<Pattern> patterns(entity.patterns.begin(), entity.patterns.end());
  int added = 0;
  for (Record* row : rows) {
    const Utterance text(row->input);
    std::vector<TokenSpan> spans;
    for (int length = std::min(most_tokens, text.size()); length > 0; --length) {
      for (TokenSpan span{0, length - 1}; span.last < text.size(); ++span.first, ++span.last) {
        const auto matches = [&](const Pattern& each) { return each.matches(text.folded(span)); };
        if (text.can_span(span) && (entity.glossary.find(text.text(span)) != nullptr ||
                                    std::ranges::any_of(patterns, matches))) {
          spans.push_back(span);
        }
      }
    }
    added += label_free_spans(name, spans, text, parts, *row);
  }
  return added;
}

void keep_labels_within(const Ontology& ontology, std::vector<Record>& rows) {
  for (Record& row : rows) {
    for_each_intent(row.frame, [&](const Domain& domain, Intent& intent) {
      std::erase_if(intent.slots, [&](const Slot& slot) {
        if (!row.labelled_by_type.contains(slot.name)) {
          return false;
        }
        const SlotSpec* spec = find_slot(ontology, domain.name, intent.name, slot.name);
        return spec == nullptr || (!spec->rule.span && spec->rule.types.empty());
      });
    });
  }
}

}  // namespace espalier

#include "values/reader.h"

#include <fmt/format.h>
#include <unicode/locid.h>
#include <charconv>
#include <cmath>
#include <map>
#include <mutex>

#include "ontology/value_types.h"
#include "text/tokenizer.h"
#include "values/resolve_time.h"

namespace espalier {
namespace {

values::Language language_of(const std::string& tag) {
  const std::string base = base_language(tag);
  if (base == "en") {
    const std::string region = icu::Locale::createCanonical(tag.c_str()).getCountry();
    return values::english(region.empty() ? "US" : region);
  }
  return base == "zh" ? values::chinese() : values::other_language(tag);
}

/// Without the last digit's noise, so that 1.1 hours are 3960 seconds.
double rounded(double value) {
  if (value != std::trunc(value) || std::abs(value) >= 1e15) {
    const std::string digits = fmt::format("{:.15g}", value);
    std::from_chars(digits.data(), digits.data() + digits.size(), value);
  }
  return value + 0.0;  // There is no minus nought.
}

/// Whether `rule` takes `said`. Where a duration may be meant, "ten minutes later" is one.
bool takes(const TypeRule& rule, const values::Said& said, std::span<const TypeRule> types) {
  const bool is_a_duration = said.time != nullptr && said.time->from.is_shift &&
                             std::ranges::count(types, ValueType::duration, &TypeRule::type) > 0;
  return rule.contains(said.value) && !is_a_duration;
}

/// Whether nothing follows `span` that a rule could look at.
bool ends(const Utterance& utterance, TokenSpan span) {
  const int last = utterance.size() - 1;
  const std::string_view closing = utterance.folded({last, last});
  return span.last == last || (span.last == last - 1 && (closing == "?" || closing == "!"));
}

}  // namespace

std::optional<values::TimePhrase> SharedDay::place(const values::TimePhrase& time) const {
  if (empty() || !time.is_only_time_of_day()) {
    return time;
  }
  return alone.size() > 1 ? std::nullopt : time.on((alone.empty() ? beside_clocks : alone).front());
}

const ValueReader& ValueReader::of(std::string_view language) {
  // Never destroyed, since threads may still be parsing while the program exits.
  static auto& readers = *new std::map<std::string, ValueReader, std::less<>>;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  const auto known = readers.find(language);
  return known != readers.end()
             ? known->second
             : readers.emplace(language, language_of(std::string(language))).first->second;
}

SpokenNumbers ValueReader::numbers(const Utterance& utterance) const {
  return values::Scan(language_, utterance, {0, utterance.size() - 1}).numbers();
}

bool ValueReader::may_begin_with_number(std::string_view folded) const {
  double cardinal = 0;
  double ordinal = 0;
  return language_.number(folded, cardinal) || language_.ordinal(folded, ordinal);
}

void ValueReader::find(ValueType type, const Utterance& utterance, const SpokenNumbers& numbers,
                       const std::function<void(TokenSpan, double)>& visit) const {
  values::Scan(language_, utterance, {0, utterance.size() - 1})
      .find(read_as(type), numbers,
            [&](TokenSpan span, const values::Said& said) { visit(span, said.value); });
}

void ValueReader::find(ValueType type, const Utterance& utterance, const SpokenNumbers& numbers,
                       TypedSpans& found) const {
  values::Scan(language_, utterance, {0, utterance.size() - 1})
      .find(type, numbers, [&](TokenSpan span, const values::Said& said) {
        found.all.push_back({type, span, said.value});
        if (said.time != nullptr && ends(utterance, span)) {
          found.all.back().time = static_cast<int>(found.times.size());
          found.times.push_back(*said.time);
        }
      });
}

const TypeRule* ValueReader::read(std::span<const TypeRule> types, const Utterance& utterance,
                                  const SpokenNumbers& numbers, TokenSpan span,
                                  const Use& use) const {
  // The words alone come first. `find` also sees what follows, which may settle where a phrase
  // ends. A code is never a part of a longer one, so it is always read among its neighbours.
  for (const int last : {span.last, utterance.size() - 1}) {
    for (const TypeRule& rule : types) {
      const values::Scan scan(language_, utterance,
                              rule.type == ValueType::digits ? TokenSpan{0, utterance.size() - 1}
                                                             : TokenSpan{span.first, last});
      bool found = false;
      scan.find(read_as(rule.type), numbers, [&](TokenSpan other, const values::Said& said) {
        if (!found && other == span && takes(rule, said, types)) {
          found = true;
          use(rule, said);
        }
      });
      if (found) {
        return &rule;
      }
    }
  }
  return nullptr;
}

const TypeRule* ValueReader::type_of(std::span<const TypeRule> types, const Utterance& utterance,
                                     const SpokenNumbers& numbers, TokenSpan span) const {
  return read(types, utterance, numbers, span, [](const TypeRule&, const values::Said&) {});
}

std::optional<Resolved> ValueReader::resolve_said(const TypeRule& rule, const values::Said& said,
                                                  const Utterance& utterance,
                                                  const SpokenNumbers& numbers, TokenSpan span,
                                                  const Now& now) const {
  const values::Scan whole(language_, utterance, {0, utterance.size() - 1});
  if (said.time != nullptr) {
    const std::optional<values::Clock>& clock = said.time->from.clock;
    const bool is_open = clock && clock->either_half;
    return resolve_time(*said.time, now,
                        {rule.leaning, is_open ? whole.first_hour_for(span) : std::nullopt});
  }
  Resolved resolved{
      .type = read_as(rule.type), .value = rounded(said.value), .digits = std::string(said.digits)};
  if (resolved.type == ValueType::number) {
    resolved.unit = whole.unit_of(span, numbers);
  } else if (resolved.type == ValueType::duration) {
    resolved.relation = whole.direction_of(span);
  }
  return resolved;
}

std::optional<Resolved> ValueReader::resolve(std::span<const TypeRule> types,
                                             const Utterance& utterance,
                                             const SpokenNumbers& numbers, TokenSpan span,
                                             const Now& now, const SharedDay& day) const {
  std::optional<Resolved> resolved;
  read(types, utterance, numbers, span, [&](const TypeRule& rule, const values::Said& said) {
    if (said.time == nullptr || day.empty()) {
      resolved = resolve_said(rule, said, utterance, numbers, span, now);
    } else if (const std::optional<values::TimePhrase> placed = day.place(*said.time)) {
      resolved = resolve_said(rule, {.time = &*placed}, utterance, numbers, span, now);
    }
  });
  return resolved;
}

std::optional<Resolved> ValueReader::resolve(std::span<const TypeRule> types,
                                             const Utterance& utterance,
                                             const SpokenNumbers& numbers, const TypedSpans& found,
                                             TokenSpan span, const Now& now) const {
  const values::Scan whole(language_, utterance, {0, utterance.size() - 1});
  const auto may_be_missed = [&](const TypeRule& rule) {
    return rule.type == ValueType::digits || whole.ends_a_margin(read_as(rule.type), span.first);
  };
  if (!ends(utterance, span) || std::ranges::any_of(types, may_be_missed)) {
    return resolve(types, utterance, numbers, span, now);
  }
  for (const TypeRule& rule : types) {
    for (const auto& [type, own, value, time] : found.all) {
      const values::Said said{value, time < 0 ? nullptr : &found.times[time]};
      if (type == read_as(rule.type) && own == span && takes(rule, said, types)) {
        return resolve_said(rule, said, utterance, numbers, span, now);
      }
    }
  }
  return std::nullopt;
}

void ValueReader::add_day(std::span<const TypeRule> types, const Utterance& utterance,
                          const SpokenNumbers& numbers, TokenSpan span, SharedDay& day) const {
  read(types, utterance, numbers, span, [&](const TypeRule&, const values::Said& said) {
    if (said.time == nullptr) {
      return;
    }
    values::TimeParts from = said.time->from;
    const bool is_by_hours = (from.from_now && from.from_now->grain < Grain::day) ||
                             (from.stretch && from.stretch->grain < Grain::day) ||
                             (from.repeat && from.repeat->unit && from.repeat->unit < Grain::day);
    if (is_by_hours || (!from.has_date() && !from.recurs())) {
      return;
    }
    if (!from.clock && !from.same_time) {
      day.alone.push_back(*said.time);
    } else if (!said.time->until && !from.relation && !from.offset && !from.same_time) {
      from.clock = from.second_clock = std::nullopt;
      from.day_part.reset();
      from.zone = nullptr;
      day.beside_clocks.push_back({from});
    }
  });
}

std::optional<Resolved> resolve(const std::string& text, ValueType type,
                                const std::string& language,
                                const std::optional<std::string>& now) {
  const TypeRule rule{type};
  check_type(rule, language);
  const Now moment = now ? Now::parse(*now) : Now::from_clock();
  const Tokenizer tokenizer;
  const Utterance utterance = tokenizer(text);
  if (utterance.size() == 0) {
    return std::nullopt;
  }
  const ValueReader& reader = ValueReader::of(language);
  return reader.resolve({&rule, 1}, utterance, reader.numbers(utterance), {0, utterance.size() - 1},
                        moment);
}

}  // namespace espalier

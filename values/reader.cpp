#include "values/reader.h"

#include <fmt/format.h>
#include <unicode/locid.h>
#include <charconv>
#include <cmath>
#include <map>
#include <mutex>

#include "ontology/value_types.h"
#include "text/tokenizer.h"
#include "values/calendar.h"

namespace espalier {
namespace {

values::Language language_of(const std::string& tag) {
  const std::string base = base_language(tag);
  if (base == "en") {
    const std::string region = icu::Locale::createCanonical(tag.c_str()).getCountry();
    return values::english(/*day_first=*/!region.empty() && region != "US");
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

std::optional<Resolved> resolve_time(const values::TimePhrase& phrase, const Now& now) {
  constexpr std::chrono::local_days first_day{std::chrono::year(0) / 1 / 1};
  constexpr std::chrono::local_days last_day{std::chrono::year(9999) / 12 / 31};
  std::vector<TimeRange> all;
  for (const auto& [start, end, grain] : readings_of(phrase, now.time)) {
    if (start >= first_day && start < end && end <= last_day) {
      all.push_back({now.print(start), now.print(end), grain});
    }
  }
  if (all.empty()) {
    return std::nullopt;
  }
  return Resolved{.type = ValueType::time,
                  .time = all.front(),
                  .others = {all.begin() + 1, all.end()},
                  .now = now.print(now.time)};
}

std::optional<Resolved> resolve_said(ValueType type, const values::Said& said, const Now& now) {
  return said.time != nullptr ? resolve_time(*said.time, now)
                              : Resolved{.type = type, .value = rounded(said.value)};
}

/// Whether nothing follows `span` that a rule could look at.
bool ends(const Utterance& utterance, TokenSpan span) {
  const int last = utterance.size() - 1;
  const std::string_view closing = utterance.folded({last, last});
  return span.last == last || (span.last == last - 1 && (closing == "?" || closing == "!"));
}

}  // namespace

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
  double value = 0;
  return language_.number(folded, value) || language_.ordinal(folded, value);
}

void ValueReader::find(ValueType type, const Utterance& utterance, const SpokenNumbers& numbers,
                       const std::function<void(TokenSpan, double)>& visit) const {
  values::Scan(language_, utterance, {0, utterance.size() - 1})
      .find(type, numbers,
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

const TypeRule* ValueReader::read(
    std::span<const TypeRule> types, const Utterance& utterance, const SpokenNumbers& numbers,
    TokenSpan span, const std::function<void(ValueType, const values::Said&)>& use) const {
  // The words alone come first. `find` also sees what follows, which may settle where a phrase
  // ends.
  for (const int last : {span.last, utterance.size() - 1}) {
    const values::Scan scan(language_, utterance, {span.first, last});
    for (const TypeRule& rule : types) {
      bool found = false;
      scan.find(rule.type, numbers, [&](TokenSpan other, const values::Said& said) {
        if (!found && other == span && rule.contains(said.value)) {
          found = true;
          use(rule.type, said);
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
  return read(types, utterance, numbers, span, [](ValueType, const values::Said&) {});
}

std::optional<Resolved> ValueReader::resolve(std::span<const TypeRule> types,
                                             const Utterance& utterance,
                                             const SpokenNumbers& numbers, TokenSpan span,
                                             const Now& now) const {
  std::optional<Resolved> resolved;
  read(types, utterance, numbers, span,
       [&](ValueType type, const values::Said& said) { resolved = resolve_said(type, said, now); });
  return resolved;
}

std::optional<Resolved> ValueReader::resolve(std::span<const TypeRule> types,
                                             const Utterance& utterance,
                                             const SpokenNumbers& numbers, const TypedSpans& found,
                                             TokenSpan span, const Now& now) const {
  if (!ends(utterance, span)) {
    return resolve(types, utterance, numbers, span, now);
  }
  for (const TypeRule& rule : types) {
    for (const auto& [type, own, value, time] : found.all) {
      if (type == rule.type && own == span && rule.contains(value)) {
        return resolve_said(type, {value, time < 0 ? nullptr : &found.times[time]}, now);
      }
    }
  }
  return std::nullopt;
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

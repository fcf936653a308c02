#pragma once

#include <gtest/gtest.h>
#include <cstring>

#include "ontology/value_types.h"
#include "values/reader.h"

namespace espalier::test {

/// A Wednesday.
inline constexpr const char* wednesday = "2026-12-23T10:20:30";

/// Without the year 2026, and without noughts at the end.
inline std::string brief(std::string moment) {
  for (const char* noughts : {":00", "T00:00"}) {
    moment.resize(moment.size() - (moment.ends_with(noughts) ? std::strlen(noughts) : 0));
  }
  return moment.starts_with("2026-") ? moment.substr(5) : moment;
}

/// Where and when some words are said.
struct Occasion {
  std::string language = "en";
  std::string now = wednesday;
  Leaning leaning = Leaning::none;

  std::optional<Resolved> resolve(const std::string& text) const {
    const ValueReader& reader = ValueReader::of(language);
    const Utterance words(text);
    const TypeRule rule{.type = ValueType::time, .leaning = leaning};
    return reader.resolve({&rule, 1}, words, reader.numbers(words), {0, words.size() - 1},
                          Now::parse(now));
  }
};

/// Each text, and what it means, or "" if it must not resolve.
using Meanings = std::vector<std::pair<std::string, std::string>>;

/// A meaning is "[RELATION] START [RULE]".
inline void expect_starts(const Meanings& meanings, const Occasion& occasion = {}) {
  for (const auto& [text, expected] : meanings) {
    std::vector<std::string> found;
    if (const std::optional<Resolved> time = occasion.resolve(text)) {
      found = {std::string(time->relation ? name_of(*time->relation) : ""), brief(time->time.start),
               time->recurrence};
      std::erase(found, "");
    }
    EXPECT_EQ(join(found, " "), expected) << text;
  }
}

}  // namespace espalier::test

#pragma once

#include <array>
#include <boost/unordered/unordered_flat_set.hpp>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "io/strings.h"
#include "text/word_map.h"
#include "values/first_words.h"
#include "values/time_parts.h"

namespace espalier::values {

/// Reads a T from the start of some folded text, and drops what it read from the text. If there is
/// none, it leaves the text as it is. `value` must be a T{}. A reader may be empty, if a language
/// has none.
template <typename T>
using PrefixReader = std::function<bool(std::string_view& text, T& value)>;

template <typename T>
FirstWords::Trial trial_of(const PrefixReader<T>& reader) {
  return [&reader](std::string_view text) {
    T unused{};
    reader(text, unused);
  };
}

using WordSet = boost::unordered_flat_set<std::string, WordHash, std::equal_to<>>;

/// The words in `list`, which has a | between them.
WordSet word_set(std::string_view list);

/// For each of some lists of words, what they all mean.
template <typename Meaning>
WordMap<Meaning> word_map(const std::vector<std::pair<std::string, Meaning>>& table) {
  WordMap<Meaning> all;
  for (const auto& [list, meaning] : table) {
    for (const std::string_view word : split(list, '|')) {
      all.emplace(word, meaning);
    }
  }
  return all;
}

/// Words that may go with a value, such as "for" and "degrees".
struct Margins {
  WordSet before;
  WordSet after;
};

/// How one language says values.
struct Language {
  PrefixReader<double> number;
  PrefixReader<double> ordinal;
  PrefixReader<double> percent;
  PrefixReader<Duration> duration;
  /// One phrase of a time, such as "next friday" or "half past seven".
  PrefixReader<TimeParts> time_part;
  /// The zone that may follow one.
  PrefixReader<const TimeZone*> zone;
  /// Some digits of a code in words, such as "double oh". Without it, any whole number is such.
  PrefixReader<std::string> spelled_digits;

  /// In the order of ValueType. Integers have those of numbers.
  std::array<Margins, 7> margins;
  /// The name of each unit, by the words that follow a number and by those that go before one.
  WordMap<std::string> units_after;
  WordMap<std::string> units_before;
  /// What a letter multiplies an amount of money by, as in "$2m".
  WordMap<double> scales_of_money;
  /// The margins that give a duration a direction.
  WordMap<Relation> directions;
  /// The first of the twelve hours that are likely in a clause with such a word as "dinner".
  WordMap<int> hours_of_occasions;
  /// What ends a clause.
  WordSet clause_ends;
  /// The words before the time for which something recurs, as in "every day for a week".
  WordSet lasting;
  /// What may stand between two phrases of one time, and between the two ends of a stretch.
  WordSet time_joints;
  WordSet until;
  /// Those of `until` that set a limit, and the joints before the day on which a recurrence starts.
  WordSet limits;
  WordSet starting;
  /// The word before a stretch whose ends the conjunction joins, if there is one.
  std::string between;
  /// What "&" stands for.
  std::string conjunction;
  /// Which of the five readers can begin with each word, with a bit for each ValueType. Without it,
  /// each is tried at every token.
  std::optional<FirstWords> openers = std::nullopt;
  /// With those, the hashes of all the words of its tables.
  boost::unordered_flat_set<std::size_t> words = {};
};

/// `language`, with its `openers`. Each word that its readers can begin with must be in a table.
Language with_openers(Language language);

/// `language`, whose numbers may also have each of their units as a margin.
Language with_unit_margins(Language language);

/// `region` is such as "GB", and settles dates in digits, holidays, seasons and dollars.
Language english(const std::string& region);
Language chinese();
/// No durations or times. `tag` is a BCP 47 tag.
Language other_language(const std::string& tag);

}  // namespace espalier::values

#pragma once

#include <array>
#include <boost/unordered/unordered_flat_set.hpp>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "values/first_words.h"
#include "values/time_parts.h"

namespace espalier::values {

/// Reads a T from the start of some folded text, and drops what it read from the text. If there is
/// none, it leaves the text as it is. It may be empty, if a language has no such reader.
template <typename T>
using PrefixReader = std::function<bool(std::string_view& text, T& value)>;

using WordSet = boost::unordered_flat_set<std::string, WordHash, std::equal_to<>>;

/// The words in `list`, which has a | between them.
WordSet word_set(std::string_view list);

/// Words that may go with a value and do not change it, such as "for" and "degrees".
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

  /// In the order of ValueType.
  std::array<Margins, 5> margins;
  /// What may stand between two phrases of one time, and between the two ends of a stretch.
  WordSet time_joints;
  WordSet until;
  /// The word before a stretch whose ends the conjunction joins, if there is one.
  std::string between;
  /// What "&" stands for.
  std::string conjunction;
  /// Which of the five readers can begin with each word, with a bit for each ValueType. Without it,
  /// each is tried at every token.
  std::optional<FirstWords> openers = std::nullopt;
};

/// `language`, with its `openers`. Each word that its readers can begin with must be in a table.
Language with_openers(Language language);

/// If `day_first`, 3/4 is the third of April.
Language english(bool day_first);
Language chinese();
/// Only numbers, ordinals and percentages. `tag` is a BCP 47 tag.
Language other_language(const std::string& tag);

}  // namespace espalier::values

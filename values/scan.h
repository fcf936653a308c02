#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "text/utterance.h"
#include "values/language.h"

namespace espalier::values {

/// A number or an ordinal, with all of its words.
struct SpokenNumber {
  TokenSpan span;
  double value = 0;
  bool ordinal = false;
};

/// The numbers in an utterance.
struct Numbers {
  /// From left to right. None overlaps another of its kind.
  std::vector<SpokenNumber> all;
  /// For each token, whether it continues a number. Empty if none does.
  std::vector<bool> continues;
  /// For each token, a bit for each ValueType that may begin there. Empty if any may, anywhere.
  std::vector<std::uint8_t> openers;

  bool may_begin(ValueType type, int token) const {
    return openers.empty() || ((openers[token] >> static_cast<int>(type)) & 1) != 0;
  }

  /// Whether `span` covers only part of one.
  bool is_cut_by(TokenSpan span) const {
    return !continues.empty() && (continues[span.first] || continues[span.last + 1]);
  }
};

/// What a span says. A time has only `time`, and no other type has that.
struct Said {
  double value = 0;
  const TimePhrase* time = nullptr;
  /// Only digits have these.
  std::string_view digits = {};
};

/// Looks for one language's values among some of an utterance's tokens, as if no others followed.
class Scan {
 public:
  using Visit = std::function<void(TokenSpan, const Said&)>;

  /// The references must outlive it.
  Scan(const Language& language, const Utterance& utterance, TokenSpan within)
      : language_(language), utterance_(utterance), within_(within) {}

  Numbers numbers() const;

  /// Calls `visit` for each span that is a `type` and cuts none of the utterance's `numbers`. A
  /// span may come twice, and its first reading is then the better.
  void find(ValueType type, const Numbers& numbers, const Visit& visit) const;

  /// The unit that is said beside the number within `span`, whether or not that takes it in.
  std::string_view unit_of(TokenSpan span, const Numbers& numbers) const;

  /// The direction that the last words of the duration `span` give it, if they give one.
  std::optional<Relation> direction_of(TokenSpan span) const;

  /// The first of the twelve hours that the earliest occasion in its clause suggests for `span`.
  std::optional<std::chrono::hours> first_hour_for(TokenSpan span) const;

  /// Whether `token` ends a longer margin of `type`, as "the" ends "in the". No span of this scan
  /// starts there, though one of a narrower scan may.
  bool ends_a_margin(ValueType type, int token) const;

 private:
  /// What `reader` reads from `token` on, and its last token.
  template <typename T>
  struct Phrase {
    T value;
    int last;
  };

  template <typename T>
  std::optional<Phrase<T>> read(const PrefixReader<T>& reader, int token) const;

  /// Whether a number that began at `token` would be the end of something else, as in "3-5".
  bool is_attached(int token) const;
  /// Whether to try for a `type` at `token`.
  bool may_begin(ValueType type, int token, const Numbers& numbers) const;
  /// Whether `token` is such a word as "the", before one that no value has.
  bool leads_nowhere(int token) const;
  std::vector<std::uint8_t> openers() const;
  bool gives_a_size(const SpokenNumber& number) const;
  bool run_together(const SpokenNumber& first, const SpokenNumber& second) const;

  /// How many tokens from `token` on, going in `direction`, make one of `words`. The most, or 0.
  int word_at(const auto& words, int token, int direction) const;

  /// Visits `core`, and each span that adds margins to it.
  void widen(TokenSpan core, ValueType type, const Said& said, const Numbers& numbers,
             const Visit& visit) const;

  using TimeTable = std::vector<std::optional<Phrase<TimeParts>>>;

  /// Calls `visit` with the parts of ever more phrases from `token` on, and their last token.
  void chain(const TimeTable& phrases, int token, const auto& visit) const;
  void find_times(const Numbers& numbers, const Visit& visit) const;
  /// Calls `offer` with each phrase that goes on from `from`, which ends at `last`, and with its
  /// end.
  void extend(const TimeTable& phrases, const TimeParts& from, int last, int until_words,
              const auto& offer) const;

  /// One group of a code's digits.
  std::optional<Phrase<std::string>> digits_at(int token) const;
  void find_digits(const Numbers& numbers, const Visit& visit) const;

  const Language& language_;
  const Utterance& utterance_;
  TokenSpan within_;
};

}  // namespace espalier::values

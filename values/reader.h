#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "espalier/ontology.h"
#include "values/now.h"
#include "values/scan.h"

namespace espalier {

using SpokenNumbers = values::Numbers;

/// A span that is of a type, and its number or its seconds.
struct TypedSpan {
  ValueType type;
  TokenSpan span;
  double value;
  /// For a time that ends its utterance, its place among the `times`.
  int time = -1;
};

/// What a scan of an utterance has found.
struct TypedSpans {
  std::vector<TypedSpan> all;
  std::vector<values::TimePhrase> times;
};

/// The days that the slots of one intent name, which its times of day are then on.
struct SharedDay {
  /// By slots that have no clock time, and by those that have one, less that.
  std::vector<values::TimePhrase> alone;
  std::vector<values::TimePhrase> beside_clocks;

  bool empty() const { return alone.empty() && beside_clocks.size() != 1; }

  /// Nothing if `time` needs a day, and it is not clear which it is on.
  std::optional<values::TimePhrase> place(const values::TimePhrase& time) const;
};

/// Finds and resolves one language's numbers, durations and times. Threads may share it.
class ValueReader {
 public:
  /// It is made when first asked for, and lasts. Throws OntologyError if `language` names none.
  static const ValueReader& of(std::string_view language);

  explicit ValueReader(values::Language language) : language_(std::move(language)) {}

  SpokenNumbers numbers(const Utterance& utterance) const;

  /// False only if no number or ordinal of the text `folded` has its first token.
  bool may_begin_with_number(std::string_view folded) const;

  /// Calls `visit` with each span that is a `type`, perhaps more than once, and with its number or
  /// its seconds. `numbers` are the utterance's.
  void find(ValueType type, const Utterance& utterance, const SpokenNumbers& numbers,
            const std::function<void(TokenSpan, double)>& visit) const;

  /// Adds the same to `found`.
  void find(ValueType type, const Utterance& utterance, const SpokenNumbers& numbers,
            TypedSpans& found) const;

  /// The first of `types` that takes `span`, or null.
  const TypeRule* type_of(std::span<const TypeRule> types, const Utterance& utterance,
                          const SpokenNumbers& numbers, TokenSpan span) const;

  /// What `span` means by the first of `types` that takes it. A time of day is on any `day`.
  std::optional<Resolved> resolve(std::span<const TypeRule> types, const Utterance& utterance,
                                  const SpokenNumbers& numbers, TokenSpan span, const Now& now,
                                  const SharedDay& day = {}) const;

  /// The same, but if nothing follows `span`, that is among what was `found` for each of `types`.
  std::optional<Resolved> resolve(std::span<const TypeRule> types, const Utterance& utterance,
                                  const SpokenNumbers& numbers, const TypedSpans& found,
                                  TokenSpan span, const Now& now) const;

  /// Adds any day that `span` names to `day`.
  void add_day(std::span<const TypeRule> types, const Utterance& utterance,
               const SpokenNumbers& numbers, TokenSpan span, SharedDay& day) const;

  /// What "&" stands for.
  const std::string& conjunction() const { return language_.conjunction; }

 private:
  using Use = std::function<void(const TypeRule&, const values::Said&)>;

  /// Calls `use` with the first reading of `span` that one of `types` takes, and returns that type.
  const TypeRule* read(std::span<const TypeRule> types, const Utterance& utterance,
                       const SpokenNumbers& numbers, TokenSpan span, const Use& use) const;

  std::optional<Resolved> resolve_said(const TypeRule& rule, const values::Said& said,
                                       const Utterance& utterance, const SpokenNumbers& numbers,
                                       TokenSpan span, const Now& now) const;

  values::Language language_;
};

}  // namespace espalier

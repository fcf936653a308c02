#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "espalier/parser.h"
#include "grammar/walk.h"
#include "model/model_info.h"
#include "records/calibration.h"
#include "text/prefix_filter.h"

namespace espalier {

/// What one reading leaves unaccounted for.
struct WordAccount {
  std::vector<UnexplainedWords> unexplained;
  Doubts doubts = {};
};

/// Holds each word of an utterance against a reading of it. Threads may share one.
class WordAccountant {
 public:
  explicit WordAccountant(const ModelInfo& info);
  WordAccountant(const WordAccountant&) = delete;

  /// `clauses` are of a walk under `grammar`, and `spans` is what its rules match in `utterance`.
  WordAccount account(std::span<const Clause> clauses, const Grammar& grammar,
                      const Utterance& utterance, const SpanTable& spans) const;

 private:
  /// What is known of a word, or of a phrase.
  struct Entry {
    /// Those whose rows have it, in order.
    std::vector<IntentId> intents;
    /// The entry of a word that means much the same, if any.
    const Entry* similar = nullptr;
    bool is_in_vocabulary = false;
    bool is_of_values = false;
    bool is_general = false;
    bool is_neutral = false;
    bool is_repair = false;
    bool is_denial = false;
  };

  enum class Role : std::uint8_t { explained, in_value, open };

  const Entry* find(std::string_view folded) const;
  /// Whether the word of `entry`, which may be null, is a way of asking for one of `clauses`.
  bool asks_for(const Entry* entry, std::span<const Clause> clauses) const;
  /// Whether `words` have one more often than `clauses` have an intent that it asks for.
  bool is_any_repeated(std::span<const Entry* const> words, std::span<const Clause> clauses) const;
  /// Whether `token` is part of a phrase that has `flag`.
  bool is_in_phrase(const Utterance& utterance, int token, bool Entry::* flag) const;
  /// Gives the tokens of values their role, and counts the doubts about them.
  void account_for_values(std::span<const Clause> clauses, const Grammar& grammar,
                          const Utterance& utterance, const SpanTable& spans,
                          std::vector<Role>& roles, Doubts& doubts) const;
  /// A repair explains the words of a request before it, and a denial those of one after it. Any
  /// others stay open.
  void account_for_the_rest(const Utterance& utterance, const SpanTable& spans,
                            std::vector<Role>& roles, Doubts& doubts) const;
  int count_cut_names(std::span<const Clause> clauses, const Grammar& grammar,
                      const Utterance& utterance, const SpanTable& spans,
                      const std::vector<Role>& roles) const;
  Doubts doubts_about_nothing(const Utterance& utterance, const SpanTable& spans) const;
  static std::vector<UnexplainedWords> runs_of(const std::vector<Role>& roles,
                                               const Utterance& utterance);

  /// Empty for a model that accounts for no word.
  WordMap<Entry> entries_;
  /// Of the neutral phrases, the repairs and the denials.
  PrefixFilter phrases_;
  /// By intent: whether it explains any word.
  std::vector<bool> explains_all_;
};

}  // namespace espalier

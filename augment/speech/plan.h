#pragma once

#include <map>
#include <optional>
#include <random>
#include <span>
#include <string_view>
#include <vector>

#include "augment/speech/sentence.h"

namespace espalier {

/// A sentence, and the placeholders that stand for runs of its words.
struct Excerpts {
  const Sentence* sentence = nullptr;
  std::map<std::string_view, WordRange> ranges = {};
  /// Whether the synthetic row has its intent.
  bool meant = false;
  /// Whether it only adds its own values to the intent before it.
  bool adds_values = false;
};

/// What a synthetic row is put together from. Where several sentences have a placeholder, they have
/// the same words for it, and so share the slots that those words hold.
using Plan = std::vector<Excerpts>;

/// `sentences` cut into the {start} and the {end} that they share, and the {first}, {second} and
/// {third} that they do not. Nothing if they share no word, or one has none of its own.
std::optional<Plan> align(std::span<const Sentence* const> sentences, const Lexicon& lexicon,
                          std::mt19937_64& random);

/// A row that was made from a plan.
struct SyntheticRow {
  Record record;
  /// The first words that the phrase itself gave, as a key.
  std::string phrase;
  /// If they open the row, the two words after them.
  std::optional<std::string> next;
};

/// One of the sentences of `wording`, perhaps after a lead-in. Nothing if it has a placeholder that
/// `plan` lacks, or leaves out the words of a slot that is meant.
std::optional<SyntheticRow> realize(const Plan& plan, const Template& wording,
                                    const Lexicon& lexicon, std::mt19937_64& random);

}  // namespace espalier

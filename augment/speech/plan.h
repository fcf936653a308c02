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
  /// Whether the synthetic row has its intents.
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

/// `sentence` as {request}, and its first and last words apart from the rest.
Excerpts in_words(const Sentence& sentence, bool meant);

/// Where the words of each placeholder last went.
using Placements = std::map<std::string, Offsets, std::less<>>;

/// A row that was made from a plan.
struct SyntheticRow {
  Record record;
  /// Also of the words that the wording itself marks, as in {(if it rains):condition}.
  Placements placements;
  /// The first words that the phrase itself gave, as a key.
  std::string phrase;
  /// If they open the row, the two words after them.
  std::optional<std::string> next;
};

/// One of the sentences of `wording`. Nothing if it has a placeholder that `plan` lacks, or leaves
/// out the words of a slot that is meant. `any_word` gives what {word} stands for.
std::optional<SyntheticRow> realize(const Plan& plan, const Template& wording,
                                    const Lexicon& lexicon, const WordSource& any_word,
                                    std::mt19937_64& random);

}  // namespace espalier

#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace espalier {

/// Code points, both ends included.
struct CharacterRange {
  char32_t first = 0;
  char32_t last = 0;
};

/// In increasing order, with gaps between.
using Characters = std::vector<CharacterRange>;

/// A slot's pattern taken apart, so that it can be written in other notations. Its letters take
/// both cases. Anchors and word boundaries are left out, so it may match more than the pattern.
struct PatternTree {
  enum class Kind { character, sequence, choice };

  Kind kind = Kind::sequence;
  /// For a character: its letter, escape or class, as the pattern has it.
  std::string atom = {};
  std::vector<PatternTree> parts = {};
  /// Such as `*` or `{2,4}`, which every notation writes alike.
  std::string repeat = {};

  /// Those that `atom` takes. This tries all of Unicode, unless it was asked lately.
  Characters characters() const;

  /// `source` must be a sound RE2 pattern. Nothing if it sets flags, has `\Q`, `\C` or octal
  /// escapes, or nests past the limit.
  static std::optional<PatternTree> of(std::string_view source);
};

/// `characters`, less those from `first` to `last`.
Characters without(const Characters& characters, char32_t first, char32_t last);

/// Such as `[\x2D0-9]`, which regular expressions and GBNF read alike.
std::string print_class(const Characters& characters);

}  // namespace espalier

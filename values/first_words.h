#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "text/word_map.h"

namespace espalier::values {

/// The run of ASCII letters at the start of folded `text`, after any space.
inline std::string_view first_word(std::string_view text) {
  const std::size_t start = text.starts_with(' ') ? 1 : 0;
  std::size_t end = start;
  while (end < text.size() && text[end] >= 'a' && text[end] <= 'z') {
    ++end;
  }
  return text.substr(start, end - start);
}

/// Which of several rules can begin with each word. Most words of an utterance begin no value, and
/// so cost one look-up rather than a try of every rule.
///
/// It learns this from the rules themselves. Each is run once on a word that no table has, and
/// every table that it consults on the way reports its first words.
class FirstWords {
 public:
  /// Adds a rule, which `try_rule` runs on the text that it is given. There may be up to 32.
  void add(const std::function<void(std::string_view)>& try_rule);

  /// A bit for each rule that may match at the start of `text`.
  std::uint32_t rules_for(std::string_view text) const;

  /// To be called by a table of words each time that it is consulted.
  static void report(std::string_view text, const std::vector<std::string>& first_words) {
    if (text.data() == probe.data()) {
      consulted().push_back(&first_words);
    }
  }

 private:
  static const std::string_view probe;
  static std::vector<const std::vector<std::string>*>& consulted();

  WordMap<std::uint32_t> rules_;
  /// For each first letter, a bit for each length that a word of `rules_` has.
  std::array<std::uint64_t, 26> lengths_ = {};
  int count_ = 0;
};

}  // namespace espalier::values

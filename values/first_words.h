#pragma once

#include <boost/unordered/unordered_flat_set.hpp>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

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
  /// Runs a rule on the text that it is given.
  using Trial = std::function<void(std::string_view)>;

  /// There may be up to 32 `rules`.
  explicit FirstWords(std::span<const Trial> rules);

  /// A bit for each rule that may match at the start of `text`. Words may share their bits.
  std::uint32_t rules_for(std::string_view text) const {
    const std::string_view word = first_word(text);
    return word.empty() || is_probe(text) ? ~0U : rules_[slot_of(word)];
  }

  static bool is_probe(std::string_view text) { return text.data() == probe.data(); }

  /// To be called by a table of words that is consulted on the probe.
  static void report(const std::vector<std::string>& first_words);

  /// To be called with each entry of a table that is made.
  static void note(std::string_view entry);
  /// The hashes of all the words that were noted on this thread since the last call.
  static boost::unordered_flat_set<std::size_t> take_noted();

 private:
  static const std::string_view probe;

  std::size_t slot_of(std::string_view word) const {
    const auto letters = static_cast<std::uint32_t>(word.front() | (word[word.size() / 2] << 7) |
                                                    (word.back() << 14) | (word.size() << 21));
    return (letters * 0x9E3779B1U) >> shift_;
  }

  std::vector<std::uint32_t> rules_;
  int shift_ = 0;
};

}  // namespace espalier::values

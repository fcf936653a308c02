#include "text/tokenizer.h"

#include <fmt/format.h>
#include <unicode/uchar.h>
#include <algorithm>
#include <map>

#include "io/json.h"
#include "io/limits.h"
#include "io/unicode.h"

namespace espalier {
namespace {

/// In letters. An entry is never shorter, and nor is what a cut leaves of a word, inflections
/// apart.
constexpr int shortest_part = 3;
/// Longer runs of letters are no words.
constexpr std::size_t longest_compound_bytes = 128;
/// An entry that ends inside a word is looked for among so many words before it.
constexpr int most_words_before = 3;
/// Where fewer rows than this have a span that cuts a word, those are taken for slips.
constexpr double compounding_share = 0.005;

/// What two neighbouring tokens are made of.
enum class Joint { other, letters_then_digits, digits_then_letters };

/// Only codes in the Latin alphabet are held together, so "3개" and "3个" are not.
Joint joint_before(const Utterance& utterance, int token) {
  const int at = utterance.tokens()[token].folded.start;
  if (at == 0) {
    return Joint::other;
  }
  const auto is_letter = [](char byte) { return byte >= 'a' && byte <= 'z'; };
  const auto is_digit = [](char byte) { return byte >= '0' && byte <= '9'; };
  const char before = utterance.folded()[at - 1];
  const char after = utterance.folded()[at];
  if (is_letter(before) && is_digit(after)) {
    return Joint::letters_then_digits;
  }
  return is_digit(before) && is_letter(after) ? Joint::digits_then_letters : Joint::other;
}

std::set<int> edges_of(const std::vector<Offsets>& spans) {
  std::set<int> edges;
  for (const Offsets span : spans) {
    edges.insert({span.start, span.end});
  }
  return edges;
}

bool is_word(std::string_view token) {
  std::size_t at = 0;
  return token.size() <= longest_compound_bytes && u_isalpha(next_code_point(token, at));
}

bool is_long_enough(std::string_view part) {
  return count_code_points(part) >= shortest_part;
}

/// The bytes before the longest part of `word` that `ends` it, or else after the longest that
/// `begins` it, or 0.
std::size_t cut_by(std::string_view word, const auto& begins, const auto& ends) {
  std::size_t cut = 0;
  std::size_t at = 0;
  for (next_code_point(word, at); at < word.size(); next_code_point(word, at)) {
    if (ends(word.substr(at)) && is_long_enough(word.substr(0, at))) {
      return at;
    }
    cut = begins(word.substr(0, at)) && is_long_enough(word.substr(at)) ? at : cut;
  }
  return cut;
}

/// Counts how often training's spans cut each word, to find the parts that are usually cut off.
class CompoundCounts {
 public:
  void add_word(std::string_view word) { ++words_[std::string(word)]; }

  void add_cut(std::string_view word, std::size_t at) {
    ++beginnings_[std::string(word.substr(0, at))];
    ++endings_[std::string(word.substr(at))];
  }

  Tokenizer::Words beginnings() const {
    return usual(beginnings_, [](std::string_view word, std::string_view part) {
      return word.starts_with(part);
    });
  }

  Tokenizer::Words endings() const {
    return usual(endings_,
                 [](std::string_view word, std::string_view part) { return word.ends_with(part); });
  }

  Tokenizer::Words inflections() const {
    Tokenizer::Words parts;
    for (const auto& [part, times_cut] : endings_) {
      if (times_cut >= 2 && !is_long_enough(part)) {
        parts.insert(part);
      }
    }
    return parts;
  }

 private:
  /// The parts that are cut off more than once, and from most of the longer words that have them.
  Tokenizer::Words usual(const std::map<std::string, int>& cuts, const auto& has_part) const {
    Tokenizer::Words parts;
    for (const auto& [part, times_cut] : cuts) {
      if (times_cut < 2) {
        continue;
      }
      int times_seen = 0;
      for (const auto& [word, count] : words_) {
        times_seen += word != part && has_part(word, part) ? count : 0;
      }
      if (2 * times_cut > times_seen) {
        parts.insert(part);
      }
    }
    return parts;
  }

  TextMap<int> words_;
  std::map<std::string, int> beginnings_;
  std::map<std::string, int> endings_;
};

}  // namespace

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Tokenizer, version, cuts_after_letters,
                                                cuts_after_digits, beginnings, endings,
                                                cuts_at_entries, inflections)

Tokenizer Tokenizer::parse(std::string_view stored) try {
  Tokenizer tokenizer = Json::parse(stored);
  if (tokenizer.version < TokenizerVersion::first || tokenizer.version > TokenizerVersion::latest) {
    throw ModelError(
        fmt::format("the model needs tokeniser version {}, and this Espalier has up to version {}",
                    fmt::underlying(tokenizer.version), fmt::underlying(TokenizerVersion::latest)));
  }
  return tokenizer;
} catch (const Json::exception&) {
  throw ModelError(R"(the model's "tokenizer" is malformed)");
}

std::string Tokenizer::print() const {
  return Json(*this).dump();
}

void Tokenizer::update_rules(std::span<const std::string> words) {
  const auto stays_whole = [&](const std::string& word) {
    return Utterance(word).size() == Utterance(word, version).size();
  };
  if (std::ranges::all_of(words, stays_whole)) {
    version = TokenizerVersion::latest;
  }
}

void Tokenizer::learn_codes(std::span<const LabelledText> rows) {
  for (const auto& [text, spans] : rows) {
    const Utterance utterance(std::string(text), version);
    const std::set<int> edges = edges_of(spans);
    for (int at = 0; at < utterance.size(); ++at) {
      if (edges.contains(utterance.tokens()[at].offsets.start)) {
        cuts_after_letters |= joint_before(utterance, at) == Joint::letters_then_digits;
        cuts_after_digits |= joint_before(utterance, at) == Joint::digits_then_letters;
      }
    }
  }
}

void Tokenizer::learn_compounds(std::span<const LabelledText> rows, bool has_compounds) {
  if (version == TokenizerVersion::first) {
    return;
  }
  CompoundCounts counts;
  int compounds = 0;
  for (const auto& [text, spans] : rows) {
    const Utterance utterance(std::string(text), version);
    const std::set<int> edges = edges_of(spans);
    for (int at = 0; at < utterance.size(); ++at) {
      const Offsets token = utterance.tokens()[at].offsets;
      const std::string_view word = utterance.folded({at, at});
      if (!is_word(word)) {
        continue;
      }
      counts.add_word(word);
      for (auto edge = edges.upper_bound(token.start); edge != edges.lower_bound(token.end);
           ++edge) {
        const std::string before = fold(slice(text, {token.start, *edge}).value_or(""));
        if (before.size() < word.size() && word.starts_with(before)) {
          counts.add_cut(word, before.size());
          ++compounds;
        }
      }
    }
  }
  beginnings.merge(counts.beginnings());
  endings.merge(counts.endings());
  inflections.merge(counts.inflections());
  cuts_at_entries |=
      has_compounds || (compounds > 1 && compounds > compounding_share * std::ssize(rows));
}

std::size_t Tokenizer::first_cut(const Utterance& utterance, int at,
                                 const IsListed& is_listed) const {
  const std::string_view word = utterance.folded({at, at});
  if (!is_word(word) || beginnings.contains(word) || endings.contains(word)) {
    return 0;
  }
  const std::size_t learnt = cut_by(
      word, [&](auto part) { return beginnings.contains(part); },
      [&](auto part) { return endings.contains(part); });
  const bool is_unknown = known_words && known_words->id(word) == Vocabulary::unknown;
  return learnt == 0 && is_unknown && is_listed ? cut_at_entry(utterance, at, is_listed) : learnt;
}

std::size_t Tokenizer::cut_at_entry(const Utterance& utterance, int at,
                                    const IsListed& is_listed) const {
  const std::string_view word = utterance.folded({at, at});
  const auto closes_entry = [&](std::string_view beginning) {
    for (int first = std::max(at - most_words_before, 0); first <= at; ++first) {
      const std::string_view words = utterance.folded({first, at});
      if (is_listed(words.substr(0, words.size() - word.size() + beginning.size()))) {
        return is_long_enough(beginning);
      }
    }
    return false;
  };
  if (closes_entry(word)) {
    return 0;
  }
  for (const std::string& ending : inflections) {
    if (word.ends_with(ending) && closes_entry(word.substr(0, word.size() - ending.size()))) {
      return word.size() - ending.size();
    }
  }
  return cut_by(word, closes_entry,
                [&](auto part) { return is_long_enough(part) && is_listed(part); });
}

Utterance Tokenizer::operator()(const std::string& text, const IsListed& is_listed) const {
  check_length(text);
  Utterance utterance(text, version);
  const bool cuts_words = known_words || !beginnings.empty() || !endings.empty();
  const int most = version == TokenizerVersion::first ? 0 : Limits::tokens;
  for (int at = 0; at < std::min(utterance.size(), most); ++at) {
    if (cuts_words) {
      if (const std::size_t cut = first_cut(utterance, at, is_listed); cut > 0) {
        utterance.split(at, static_cast<int>(cut));
      }
    }
    const Joint joint = joint_before(utterance, at);
    utterance.tokens_[at].glued = (joint == Joint::letters_then_digits && !cuts_after_letters) ||
                                  (joint == Joint::digits_then_letters && !cuts_after_digits);
  }
  if (utterance.size() > Limits::tokens) {
    throw InputError("too_many_tokens", fmt::format("the utterance has {} tokens; the limit is {}",
                                                    utterance.size(), Limits::tokens));
  }
  return utterance;
}

}  // namespace espalier

#pragma once

#include <bit>
#include <bitset>
#include <boost/spirit/home/x3.hpp>
#include <memory>
#include <vector>

#include "io/strings.h"
#include "values/first_words.h"
#include "values/language.h"

// What the languages' grammars are written with. They read folded text, and skip its spaces.
namespace espalier::values {

namespace x3 = boost::spirit::x3;

/// A bit for each byte, by its last six bits.
using FirstBytes = std::bitset<64>;

/// A Spirit parser that yields a T, which the actions in its expression build. It hides the type of
/// that expression, so a grammar of many rules compiles as quickly as its rules do alone.
template <typename T>
class Rule : public x3::parser<Rule<T>> {
 public:
  using attribute_type = T;

  /// Only a table of words has `first_bytes`. It leaves the value alone where it fails.
  explicit Rule(PrefixReader<T> read, std::optional<FirstBytes> first_bytes = std::nullopt)
      : read_(std::make_shared<PrefixReader<T>>(std::move(read))), first_bytes_(first_bytes) {}

  template <typename Expression>
    requires(x3::traits::is_parser<Expression>::value && !std::is_same_v<Expression, Rule>)
  Rule(const Expression& expression)
      : Rule(PrefixReader<T>([rule = (x3::rule<struct Unnamed, T>{} = x3::omit[expression])](
                                 std::string_view& text, T& value) {
          const char* at = text.data();
          const char* const end = at + text.size();
          if (!x3::phrase_parse(at, end, rule, x3::lit(' '), value,
                                x3::skip_flag::dont_post_skip)) {
            return false;
          }
          text = {at, end};
          return true;
        })) {}

  const PrefixReader<T>& reader() const { return *read_; }

  /// Reads into `value`, which must be a T{}, and is one again if the rule fails.
  bool try_on(std::string_view& text, T& value) const {
    if (!may_match(text)) {
      return false;
    }
    if (reader()(text, value)) {
      return true;
    }
    if (!first_bytes_) {
      value = T{};
    }
    return false;
  }

  /// Runs it, and throws away what it reads.
  FirstWords::Trial trial() const { return trial_of(reader()); }

  bool parse(const char*& first, const char* last, const auto& /*context*/, auto& /*outer*/,
             auto& attribute) const {
    std::string_view text(first, last);
    if (!may_match(text)) {
      return false;
    }
    T value{};
    if (!reader()(text, value)) {
      return false;
    }
    first = last - text.size();
    if constexpr (std::is_same_v<decltype(attribute), T&>) {
      attribute = std::move(value);
    }
    return true;
  }

 private:
  bool may_match(std::string_view text) const {
    const std::size_t start = text.starts_with(' ') ? 1 : 0;
    return !first_bytes_ || FirstWords::is_probe(text) ||
           (start < text.size() && (*first_bytes_)[text[start] & 63]);
  }

  std::shared_ptr<const PrefixReader<T>> read_;
  std::optional<FirstBytes> first_bytes_;
};

/// The first of `choices` that matches.
template <typename T>
Rule<T> first_of(std::vector<Rule<T>> choices) {
  std::vector<FirstWords::Trial> trials;
  std::ranges::transform(choices, std::back_inserter(trials), &Rule<T>::trial);
  FirstWords openers(trials);
  return Rule<T>(
      [all = std::move(choices), openers = std::move(openers)](std::string_view& text, T& value) {
        for (std::uint32_t possible = openers.rules_for(text) & ((1ULL << all.size()) - 1);
             possible != 0; possible &= possible - 1) {
          if (all[std::countr_zero(possible)].try_on(text, value)) {
            return true;
          }
        }
        return false;
      });
}

/// `rule`, which is not run again on the text that it last read, as a packrat parser's rules are
/// not. Many phrases begin with a number or a duration, and differ only in what follows.
template <typename T>
Rule<T> memoized(const Rule<T>& rule) {
  struct Memo {
    std::optional<Rule<T>> rule;
    std::string text;
    /// How much of the text was left, if it matched.
    std::optional<std::size_t> left;
    T value{};
  };
  return Rule<T>([rule](std::string_view& text, T& value) {
    if (FirstWords::is_probe(text)) {
      return rule.reader()(text, value);
    }
    thread_local Memo memo;
    if (memo.text != text || !memo.rule || &memo.rule->reader() != &rule.reader()) {
      std::string_view rest = text;
      T read{};
      memo.left = rule.reader()(rest, read) ? std::optional(rest.size()) : std::nullopt;
      memo.value = read;
      memo.text = text;
      if (!memo.rule || &memo.rule->reader() != &rule.reader()) {
        memo.rule = rule;
      }
    }
    if (memo.left) {
      text.remove_prefix(text.size() - *memo.left);
      value = memo.value;
    }
    return memo.left.has_value();
  });
}

/// Words or phrases, with a | between them, and what each of them yields.
template <typename T>
using WordTable = std::vector<std::pair<std::string, T>>;

/// The longest of a table's words, unless that ends inside a run of letters.
template <typename T>
Rule<T> words(const WordTable<T>& table) {
  x3::symbols<T> symbols;
  std::vector<std::string> first_words;
  FirstBytes first_bytes;
  for (const auto& [list, meaning] : table) {
    for (const std::string_view word : split(list, '|')) {
      symbols.add(word, meaning);
      first_words.emplace_back(first_word(word));
      FirstWords::note(word);
      first_bytes.set(word.front() & 63);
    }
  }
  auto read = [symbols, first_words = std::move(first_words)](std::string_view& text, T& value) {
    if (FirstWords::is_probe(text)) {
      FirstWords::report(first_words);
    }
    const auto is_letter = [](char byte) { return byte >= 'a' && byte <= 'z'; };
    const auto* at = text.begin() + (text.starts_with(' ') ? 1 : 0);
    const T* found = symbols.prefix_find(at, text.end());
    if (found == nullptr || (at != text.end() && is_letter(at[-1]) && is_letter(*at))) {
      return false;
    }
    text = {at, text.end()};
    value = *found;
    return true;
  };
  return Rule<T>(std::move(read), first_bytes);
}

inline Rule<bool> words(const std::string& list) {
  return words<bool>({{list, true}});
}

/// An action that calls `change` with the rule's value and with what was just read. If that returns
/// false, the match fails.
auto with(auto change) {
  return [change](auto& context) {
    if constexpr (std::is_void_v<decltype(change(x3::_val(context), x3::_attr(context)))>) {
      change(x3::_val(context), x3::_attr(context));
    } else {
      x3::_pass(context) = change(x3::_val(context), x3::_attr(context));
    }
  };
}

inline const auto keep = with([](auto& value, const auto& read) { value = read; });
inline const auto add = with([](double& value, double read) { value += read; });
inline const auto multiply = with([](double& value, double read) { value *= read; });

/// An action that stores what was just read in a member of the rule's value.
template <typename Whole, typename Member>
auto set(Member Whole::* member) {
  return with([member](Whole& whole, const auto& read) { whole.*member = read; });
}

/// The whole numbers of `number` from `least` to `most`.
inline Rule<int> between(const Rule<double>& number, int least, int most) {
  return number[with([least, most](int& value, double read) {
    value = read >= least && read <= most ? static_cast<int>(read) : least - 1;
    return value >= least && value == read;
  })];
}

/// A run of `fewest` to `most` digits, and no more.
template <int fewest, int most = fewest>
Rule<double> digit_run() {
  return x3::lexeme[x3::uint_parser<int, 10, fewest, most>()[keep] >> !x3::standard::digit];
}

/// A number in digits, without a sign: 7, 21.5, .5, 1,200, 3/4 or 2½. Of "." and ",", the one that
/// is not `decimal_mark` groups thousands where it can, and is else a decimal mark too.
Rule<double> digits(char decimal_mark);

/// One that is less than 1, as in "2 1/4".
Rule<double> fraction_in_digits();

/// `number`, perhaps after a sign or one of the words in `minus`.
Rule<double> with_sign(const Rule<double>& number, const std::string& minus);

/// The number that `places` make after a decimal point.
double decimals_of(const std::string& places);

// Actions that collect those places, and then add them to a number.
inline const auto append_places =
    with([](std::string& all, auto read) { all += std::to_string(static_cast<int>(read)); });
inline const auto add_decimals =
    with([](double& value, const std::string& read) { value += decimals_of(read); });

}  // namespace espalier::values

#include "values/scan.h"

#include <algorithm>
#include <cmath>

#include "io/strings.h"

namespace espalier::values {
namespace {

/// Of one word in a WordSet, such as "in advance" or 摄氏度.
constexpr int most_word_tokens = 3;
/// On each side of a value, and between two phrases of a time.
constexpr int most_margin_words = 3;

bool is_ascii_digit(char byte) {
  return byte >= '0' && byte <= '9';
}

/// No value does, and without this test each such token would be tried on every rule.
bool starts_with_punctuation(std::string_view text) {
  const char first = text.front();
  const bool may_be_decimal = text.size() > 1 && is_ascii_digit(text[1]);
  return first == '\'' || first == '?' || first == '!' || first == ':' ||
         ((first == '.' || first == ',') && !may_be_decimal);
}

}  // namespace

WordSet word_set(std::string_view list) {
  WordSet all;
  for (const std::string_view word : split(list, '|')) {
    all.emplace(word);
  }
  return all;
}

Language with_openers(Language language) {
  FirstWords& openers = language.openers.emplace();
  const auto learn = [&]<typename T>(const PrefixReader<T>& reader) {
    openers.add([&](std::string_view text) {
      T unused{};
      reader(text, unused);
    });
  };
  learn(language.number);
  learn(language.ordinal);
  learn(language.percent);
  learn(language.duration);
  learn(language.time_part);
  return language;
}

std::vector<std::uint8_t> Scan::openers() const {
  std::vector<std::uint8_t> all;
  if (language_.openers) {
    all.resize(utterance_.size());
    for (int token = within_.first; token <= within_.last; ++token) {
      const std::string_view rest = utterance_.folded({token, within_.last});
      // A scan of fewer tokens could end inside a word that was cut.
      const bool is_cut = first_word(rest).size() > utterance_.folded({token, token}).size();
      all[token] = is_cut ? 0xFF : language_.openers->rules_for(rest);
    }
  }
  return all;
}

bool Scan::may_begin(ValueType type, int token, const Numbers& numbers) const {
  return numbers.may_begin(type, token) && !is_attached(token);
}

template <typename T>
auto Scan::read(const PrefixReader<T>& reader, int token) const -> std::optional<Phrase<T>> {
  if (!reader || token > within_.last) {
    return std::nullopt;
  }
  const std::string_view text = utterance_.folded({token, within_.last});
  if (starts_with_punctuation(text)) {
    return std::nullopt;
  }
  std::string_view rest = text;
  T value{};
  if (!reader(rest, value)) {
    return std::nullopt;
  }
  // A part that turned out not to be there may have skipped a space.
  const std::size_t size = text.substr(0, text.size() - rest.size()).find_last_not_of(' ') + 1;
  int last = token;
  while (utterance_.folded({token, last}).size() < size) {
    ++last;
  }
  // Folding makes 102 of 10².
  const std::string_view written = utterance_.text({token, last});
  if (utterance_.folded({token, last}).size() != size ||
      written.find("²") != std::string_view::npos || written.find("³") != std::string_view::npos) {
    return std::nullopt;
  }
  return Phrase<T>{std::move(value), last};
}

bool Scan::is_attached(int token) const {
  const std::string_view before =
      std::string_view(utterance_.folded()).substr(0, utterance_.tokens()[token].folded.start);
  const char first = utterance_.folded()[before.size()];
  if (before.empty() || before.back() == ' ') {
    return false;
  }
  if (first == '-' || first == '+' || first == '.') {
    const char previous = before.back();
    return is_ascii_digit(previous) || previous == '.' || (previous >= 'a' && previous <= 'z');
  }
  return is_ascii_digit(first) && before.size() > 1 && is_ascii_digit(before[before.size() - 2]) &&
         std::string_view("./:").find(before.back()) != std::string_view::npos;
}

/// "One twenty" and "six forty five" are said as one, and neither half is what was meant. In "two
/// five minute timers", the second number belongs to its unit.
bool Scan::run_together(const SpokenNumber& first, const SpokenNumber& second) const {
  const auto is_spelled = [&](const SpokenNumber& number) {
    return !number.ordinal && std::ranges::none_of(utterance_.folded(number.span), is_ascii_digit);
  };
  const int gap = second.span.first - first.span.last - 1;
  const std::string_view between =
      gap == 1 ? utterance_.folded({first.span.last + 1, first.span.last + 1}) : "";
  // Recognisers also mix words and digits, as in "twenty 5".
  const bool fills_noughts = !second.ordinal && first.value >= 20 &&
                             std::fmod(first.value, 10) == 0 && second.value < first.value;
  return (gap == 0 || between == "-" || between == "oh") && is_spelled(first) &&
         (is_spelled(second) || fills_noughts) && !read(language_.duration, second.span.first);
}

Numbers Scan::numbers() const {
  Numbers found{.openers = openers()};
  const auto join_up = [&](TokenSpan span) {
    if (span.first < span.last) {
      found.continues.resize(utterance_.size() + 1);
      std::fill_n(found.continues.begin() + span.first + 1, span.last - span.first, true);
    }
  };
  for (int token = within_.first; token <= within_.last; ++token) {
    if (is_attached(token)) {
      if (utterance_.folded({token - 1, token - 1}) == ":") {
        join_up({token - 2, token});
      }
      continue;
    }
    if (!found.may_begin(ValueType::number, token) && !found.may_begin(ValueType::ordinal, token)) {
      continue;
    }
    const auto cardinal = read(language_.number, token);
    const auto ordinal = read(language_.ordinal, token);
    // The dot of a German "3." may as well end the sentence.
    const bool either = ordinal && utterance_.folded({ordinal->last, ordinal->last}) == ".";
    const int last =
        std::max(cardinal ? cardinal->last : -1, ordinal && !either ? ordinal->last : -1);
    if (cardinal && cardinal->last == last) {
      const SpokenNumber number{{token, last}, cardinal->value};
      if (!found.all.empty() && run_together(found.all.back(), number)) {
        join_up({found.all.back().span.first, last});
      }
      found.all.push_back(number);
    }
    if (ordinal && ordinal->last >= last) {
      found.all.push_back({{token, ordinal->last}, ordinal->value, true});
    }
    // The 第 of 第二 is no part of the number, so that 二排 can be a list's entry.
    if (!cardinal && ordinal && ordinal->last > token &&
        read(language_.number, token + 1).value_or(Phrase<double>{0, -1}).last == last) {
      continue;
    }
    join_up({token, last});
    token = std::max(token, last);
  }
  return found;
}

int Scan::word_at(const WordSet& words, int token, int direction) const {
  int longest = 0;
  for (int count = 1; count <= most_word_tokens; ++count) {
    const int other = token + (direction * (count - 1));
    if (other < within_.first || other > within_.last) {
      break;
    }
    const auto [first, last] = std::minmax(token, other);
    longest = words.contains(utterance_.folded({first, last})) ? count : longest;
  }
  return longest;
}

void Scan::widen(TokenSpan core, ValueType type, const Said& said, const Numbers& numbers,
                 const Visit& visit) const {
  if (numbers.is_cut_by(core)) {
    return;
  }
  const Margins& margins = language_.margins[static_cast<int>(type)];
  // "In 5" leaves out the minutes, and is not five o'clock.
  const bool may_be_minutes = said.time != nullptr && said.time->from.clock &&
                              said.time->from.clock->either_half && !said.time->from.day_part &&
                              !said.time->from.has_date();
  TokenSpan span = core;
  for (int after = 0, more = 1; more > 0 && after <= most_margin_words; ++after) {
    span.first = core.first;
    for (int before = 0; more > 0 && before <= most_margin_words; ++before) {
      if (may_be_minutes && utterance_.folded({span.first, span.first}) == "in") {
        break;
      }
      if (!numbers.is_cut_by(span)) {
        visit(span, said);
      }
      more = word_at(margins.before, span.first - 1, -1);
      span.first -= more;
    }
    more = word_at(margins.after, span.last + 1, 1);
    span.last += more;
  }
}

void Scan::chain(const TimeTable& phrases, int token, const auto& visit) const {
  std::optional<TimeParts> parts;
  while (token <= within_.last) {
    const auto& phrase = phrases[token];
    if (!phrase || (parts && !parts->merge(phrase->value))) {
      return;
    }
    const TimeParts& so_far = parts ? *parts : parts.emplace(phrase->value);
    visit(so_far, phrase->last);
    token = phrase->last + 1;
    for (int joints = 0; joints < most_margin_words && token <= within_.last && !phrases[token];
         ++joints) {
      token += word_at(language_.time_joints, token, 1);
    }
  }
}

void Scan::find_times(const Numbers& numbers, const Visit& visit) const {
  TimeTable phrases;
  for (int token = within_.first; token <= within_.last; ++token) {
    if (auto phrase = may_begin(ValueType::time, token, numbers) ? read(language_.time_part, token)
                                                                 : std::nullopt) {
      phrases.resize(within_.last + 1);
      phrases[token] = phrase;
    }
  }
  for (int first = within_.first; first < std::ssize(phrases); ++first) {
    const auto offer = [&](const TimePhrase& time, int last) {
      if (time.is_time()) {
        widen({first, last}, ValueType::time, {.time = &time}, numbers, visit);
      }
    };
    const bool between = utterance_.folded({first, first}) == language_.between;
    chain(phrases, between ? first + 1 : first, [&](const TimeParts& from, int last) {
      int until = word_at(language_.until, last + 1, 1);
      if (!between) {
        offer({from}, last);
      } else if (last < within_.last &&
                 utterance_.folded({last + 1, last + 1}) == language_.conjunction) {
        until = 1;
      }
      if (until > 0) {
        chain(phrases, last + 1 + until,
              [&](const TimeParts& end, int end_last) { offer({from, end}, end_last); });
      }
    });
  }
}

void Scan::find(ValueType type, const Numbers& numbers, const Visit& visit) const {
  if (type == ValueType::time) {
    find_times(numbers, visit);
  } else if (type == ValueType::duration) {
    for (int token = within_.first; token <= within_.last; ++token) {
      if (const auto length =
              may_begin(type, token, numbers) ? read(language_.duration, token) : std::nullopt) {
        widen({token, length->last}, type, {length->value.total_seconds()}, numbers, visit);
      }
    }
  } else if (type == ValueType::percent) {
    // A percentage may also begin with its sign, as 百分之五 and 百分百 do.
    for (int token = within_.first; token <= within_.last; ++token) {
      if (const auto share =
              may_begin(type, token, numbers) ? read(language_.percent, token) : std::nullopt) {
        widen({token, share->last}, type, {share->value}, numbers, visit);
      }
    }
  } else {
    for (const auto& [span, value, ordinal] : numbers.all) {
      if (ordinal == (type == ValueType::ordinal) && span.first >= within_.first &&
          span.last <= within_.last) {
        widen(span, type, {value}, numbers, visit);
      }
    }
  }
}

}  // namespace espalier::values

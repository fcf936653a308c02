#include "values/scan.h"

#include <unicode/uchar.h>
#include <algorithm>
#include <cmath>
#include <utility>

#include "io/strings.h"
#include "io/unicode.h"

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

Language with_unit_margins(Language language) {
  Margins& margins = language.margins[static_cast<int>(ValueType::number)];
  for (const auto& [word, unit] : language.units_after) {
    margins.after.insert(word);
  }
  for (const auto& [word, unit] : language.units_before) {
    margins.before.insert(word);
  }
  return language;
}

Language with_openers(Language language) {
  language.openers.emplace(std::array{trial_of(language.number), trial_of(language.ordinal),
                                      trial_of(language.percent), trial_of(language.duration),
                                      trial_of(language.time_part)});
  language.words = FirstWords::take_noted();
  return language;
}

bool Scan::leads_nowhere(int token) const {
  if (token == within_.last) {
    return false;
  }
  const std::string_view own = utterance_.folded({token, token});
  const std::string_view next = first_word(utterance_.folded({token + 1, within_.last}));
  return !next.empty() && !language_.words.contains(WordHash()(next)) &&
         (own == language_.conjunction ||
          language_.margins[static_cast<int>(ValueType::time)].before.contains(own));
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
      if (all[token] != 0 && !is_cut && leads_nowhere(token)) {
        all[token] = 0;
      }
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
  if (before.empty()) {
    return false;
  }
  // A dash that stands apart is a sign only after such a word as "to".
  if (const std::string_view rest = std::string_view(utterance_.folded()).substr(before.size());
      rest.starts_with("- ") || rest.starts_with("– ") || rest.starts_with("− ")) {
    return !language_.margins.front().before.contains(utterance_.folded({token - 1, token - 1}));
  }
  if (before.back() == ' ') {
    return false;
  }
  if (first == '-' || first == '+' || first == '.' || utterance_.folded({token, token}) == "–") {
    const char previous = before.back();
    return is_ascii_digit(previous) || previous == '.' || (previous >= 'a' && previous <= 'z');
  }
  return is_ascii_digit(first) && before.size() > 1 && is_ascii_digit(before[before.size() - 2]) &&
         std::string_view("./:").find(before.back()) != std::string_view::npos;
}

/// As in "twelve ounce cans", where the unit is in the singular and another word follows.
bool Scan::gives_a_size(const SpokenNumber& number) const {
  int unit = number.span.last + 1;
  unit += unit < within_.last && utterance_.folded({unit, unit}) == "-" ? 1 : 0;
  if (unit >= within_.last || first_word(utterance_.folded({unit + 1, unit + 1})).empty()) {
    return false;
  }
  const std::string word(utterance_.folded({unit, unit}));
  const auto named = language_.units_after.find(word);
  // A symbol such as "km" is also the plural, and so is "fahrenheit".
  return named != language_.units_after.end() && word.size() > 3 &&
         (language_.units_after.contains(word + "s") ||
          language_.units_after.contains(word + "es"));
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
         (is_spelled(second) || fills_noughts) && !read(language_.duration, second.span.first) &&
         !gives_a_size(second);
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
    auto cardinal = read(language_.number, token);
    if (cardinal && token > 0 && cardinal->last < within_.last &&
        language_.units_before.contains(utterance_.folded({token - 1, token - 1}))) {
      const int next = cardinal->last + 1;
      if (const auto scale = language_.scales_of_money.find(utterance_.folded({next, next}));
          scale != language_.scales_of_money.end()) {
        cardinal = {cardinal->value * scale->second, next};
      }
    }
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

int Scan::word_at(const auto& words, int token, int direction) const {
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
    if (!phrase ||
        (parts ? !parts->merge(phrase->value) : phrase->value.binding == Binding::to_previous)) {
      return;
    }
    TimeParts& so_far = parts ? *parts : parts.emplace(phrase->value);
    visit(so_far, phrase->last);
    token = phrase->last + 1;
    if (so_far.clock && so_far.zone == nullptr) {
      if (const auto zone = read(language_.zone, token)) {
        so_far.zone = zone->value;
        visit(so_far, zone->last);
        token = zone->last + 1;
      }
    }
    const bool may_start = token < within_.last && so_far.repeat && so_far.repeat->unit &&
                           language_.starting.contains(utterance_.folded({token, token}));
    const int next = token;
    for (int joints = 0; joints < most_margin_words && token <= within_.last && !phrases[token];
         ++joints) {
      token += word_at(language_.time_joints, token, 1);
    }
    if (token > next && token <= within_.last && phrases[token]) {
      const TimeParts& more = phrases[token]->value;
      if (more.offset && more.binding == Binding::to_previous) {
        return;  // "Friday week" is a day, but "Friday for a week" is not.
      }
      so_far.starts_then |= may_start && more.has_date();
    }
  }
}

void Scan::extend(const TimeTable& phrases, const TimeParts& from, int last, int until_words,
                  const auto& offer) const {
  const auto up_to = [&](const TimeParts& end, int end_last) {
    const bool is_limit =
        until_words == 1 && language_.limits.contains(utterance_.folded({last + 1, last + 1}));
    offer(TimePhrase::between(from, end, is_limit), end_last);
  };
  // The clock of "every day from Monday at nine" is every day's.
  const auto starting = [&](TimeParts start, int start_last) {
    TimeParts each = from;
    start.relation = Relation::after;
    if (start.has_date() && each.merge({.clock = std::exchange(start.clock, {}),
                                        .day_part = std::exchange(start.day_part, {})})) {
      offer({each, start}, start_last);
    }
  };
  const int next = last + 1 + until_words;
  if (until_words > 0) {
    const int article =
        next <= within_.last && !phrases[next] ? word_at(language_.time_joints, next, 1) : 0;
    chain(phrases, next + article, up_to);
    // In "July 13-15", the 15 is a day.
    const auto day = from.day && !from.clock ? read(language_.number, next) : std::nullopt;
    if (day && day->value > *from.day && day->value <= 31 && day->value == std::floor(day->value)) {
      up_to({.day = static_cast<int>(day->value)}, day->last);
    }
  } else if (from.recurs() && next <= within_.last) {
    const auto& following = phrases[next];
    const std::optional<Relation> relation = following ? following->value.relation : std::nullopt;
    if (relation) {
      chain(phrases, next, up_to);
    }
    if (relation == Relation::after) {
      chain(phrases, next, starting);
    } else if (language_.starting.contains(utterance_.folded({next, next}))) {
      chain(phrases, next + 1, starting);
    }
    const int lasting = word_at(language_.lasting, next, 1);
    if (const auto length = lasting > 0 ? read(language_.duration, next + lasting) : std::nullopt) {
      if (TimeParts bounded = from; bounded.merge({.stretch = length->value})) {
        offer({bounded}, length->last);
      }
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
    // A day may stand before the "between" of its hours.
    const auto go_on = [&](const TimeParts& from, int last, bool is_between) {
      const bool is_joined = is_between && last < within_.last &&
                             utterance_.folded({last + 1, last + 1}) == language_.conjunction;
      extend(phrases, from, last, is_joined ? 1 : word_at(language_.until, last + 1, 1), offer);
    };
    const auto after_between = [&](const std::optional<TimeParts>& before, int token) {
      if (token < within_.last && utterance_.folded({token, token}) == language_.between) {
        chain(phrases, token + 1, [&](const TimeParts& from, int last) {
          if (TimeParts both = before.value_or(from); !before || both.merge(from)) {
            go_on(both, last, true);
          }
        });
      }
    };
    after_between(std::nullopt, first);
    chain(phrases, first, [&](const TimeParts& from, int last) {
      if (from.binding == Binding::free) {
        offer({from}, last);
        go_on(from, last, false);
        after_between(from, last + 1);
      }
    });
  }
}

auto Scan::digits_at(int token) const -> std::optional<Phrase<std::string>> {
  if (token > within_.last) {
    return std::nullopt;
  }
  const std::string_view text = utterance_.folded({token, token});
  std::string digits;
  for (std::size_t at = 0; at < text.size();) {
    const std::int32_t digit = u_charDigitValue(next_code_point(text, at));
    if (digit < 0) {
      digits.clear();
      break;
    }
    digits += static_cast<char>('0' + digit);
  }
  if (!digits.empty()) {
    // "12 hundred".
    const bool has_word =
        token < within_.last && !first_word(utterance_.folded({token + 1, token + 1})).empty();
    const auto longer =
        has_word && digits.size() < 3 ? read(language_.number, token) : std::nullopt;
    if (longer && longer->last == token + 1 && longer->value >= 100 && longer->value < 1e5) {
      return Phrase<std::string>{std::to_string(std::lround(longer->value)), longer->last};
    }
    return Phrase<std::string>{digits, token};
  }
  if (language_.spelled_digits) {
    return read(language_.spelled_digits, token);
  }
  std::size_t start = 0;
  const auto number =
      u_isalpha(next_code_point(text, start)) ? read(language_.number, token) : std::nullopt;
  if (!number || number->value < 0 || number->value >= 1e4 ||
      number->value != std::floor(number->value)) {
    return std::nullopt;
  }
  return Phrase<std::string>{std::to_string(static_cast<int>(number->value)), number->last};
}

void Scan::find_digits(const Numbers& numbers, const Visit& visit) const {
  const auto text_at = [&](int token) {
    return token < within_.first || token > within_.last ? "" : utterance_.folded({token, token});
  };
  for (int first = within_.first; first <= within_.last; ++first) {
    std::string digits;
    int last = first - 1;
    int open_brackets = 0;
    for (int next = first; const auto group = digits_at(next);) {
      // The nought of +44 (0)20 is not dialled.
      const bool is_trunk = group->value == "0" && open_brackets > 0 && text_at(first - 1) == "+";
      digits += is_trunk ? "" : group->value;
      last = group->last;
      next = last + 1;
      // A dot after one digit is a decimal point.
      const bool dot_parts = group->value.size() > 1 && text_at(next + 1).size() > 1;
      for (int marks = 0;
           marks < 2 && (text_at(next) == "-" || text_at(next) == "(" || text_at(next) == ")" ||
                         (dot_parts && text_at(next) == "."));
           ++marks, ++next) {
        open_brackets += (text_at(next) == "(") - (text_at(next) == ")");
      }
    }
    const int start =
        first -
        (open_brackets < 0 && text_at(first - 1) == "(" && !text_at(last + 1).starts_with(')') ? 1
                                                                                               : 0);
    const bool is_a_cry = first == last && (text_at(first) == "oh" || text_at(first) == "o");
    if (const bool has_plus = text_at(start - 1) == "+"; !digits.empty() && !is_a_cry) {
      digits.insert(0, has_plus ? "+" : "");
      widen({start - (has_plus ? 1 : 0), last}, ValueType::digits, {.digits = digits}, numbers,
            visit);
      first = last;
    }
  }
}

std::string_view Scan::unit_of(TokenSpan span, const Numbers& numbers) const {
  const auto number = std::ranges::find_if(numbers.all, [&](const SpokenNumber& each) {
    return !each.ordinal && each.span.first >= span.first;
  });
  if (number == numbers.all.end()) {
    return {};
  }
  int next = number->span.last + 1;
  next += next < within_.last && utterance_.folded({next, next}) == "-" ? 1 : 0;
  if (const int count = word_at(language_.units_after, next, 1); count > 0) {
    return language_.units_after.find(utterance_.folded({next, next + count - 1}))->second;
  }
  const int before = number->span.first - 1;
  const int count = word_at(language_.units_before, before, -1);
  return count > 0
             ? language_.units_before.find(utterance_.folded({before - count + 1, before}))->second
             : std::string_view();
}

std::optional<Relation> Scan::direction_of(TokenSpan span) const {
  const int count = word_at(language_.directions, span.last, -1);
  if (count == 0 || span.last - count < span.first) {
    return std::nullopt;
  }
  return language_.directions.find(utterance_.folded({span.last - count + 1, span.last}))->second;
}

std::optional<std::chrono::hours> Scan::first_hour_for(TokenSpan span) const {
  std::optional<std::chrono::hours> hour;
  for (const auto& [edge, direction] : {std::pair(span.first, -1), {span.last, 1}}) {
    for (int token = edge + direction; token >= within_.first && token <= within_.last &&
                                       word_at(language_.clause_ends, token, direction) == 0;
         token += direction) {
      if (const int count = word_at(language_.hours_of_occasions, token, direction); count > 0) {
        const int other = token + (direction * (count - 1));
        const TokenSpan words{std::min(token, other), std::max(token, other)};
        const std::chrono::hours own(
            language_.hours_of_occasions.find(utterance_.folded(words))->second);
        hour = std::min(own, hour.value_or(own));
      }
    }
  }
  return hour;
}

bool Scan::ends_a_margin(ValueType type, int token) const {
  return word_at(language_.margins[static_cast<int>(type)].before, token, -1) > 1;
}

void Scan::find(ValueType type, const Numbers& numbers, const Visit& visit) const {
  if (type == ValueType::time) {
    find_times(numbers, visit);
  } else if (type == ValueType::digits) {
    find_digits(numbers, visit);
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

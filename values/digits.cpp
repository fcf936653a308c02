// The parts of rule.h that read numbers in digits.

#include <unicode/uchar.h>
#include <charconv>
#include <cmath>
#include <limits>
#include <utility>

#include "io/unicode.h"
#include "values/rule.h"

namespace espalier::values {
namespace {

/// A double could not give a longer run back, such as a card's number.
constexpr std::size_t most_digits = 15;

/// What NFKC makes of the bar in ½.
constexpr std::string_view fraction_slash = "\u2044";

/// Takes a run of digits of any script from the start of `text`, and gives them in ASCII.
std::string take_digits(std::string_view& text) {
  std::string run;
  for (std::size_t next = 0; !text.empty(); text.remove_prefix(std::exchange(next, 0))) {
    const std::int32_t code_point = next_code_point(text, next);
    if (code_point < 0 || !u_isdigit(code_point)) {
      break;
    }
    run += static_cast<char>('0' + u_charDigitValue(code_point));
  }
  return run;
}

/// Takes `mark` and the digits after it, if both are there.
std::string take_after(std::string_view mark, std::string_view& text) {
  if (!text.starts_with(mark)) {
    return {};
  }
  std::string_view rest = text.substr(mark.size());
  std::string run = take_digits(rest);
  text = run.empty() ? text : rest;
  return run;
}

double value_of(const std::string& written) {
  double value = std::numeric_limits<double>::quiet_NaN();  // If it is out of range.
  std::from_chars(written.data(), written.data() + written.size(), value);
  return value;
}

/// As in 1.5e-3.
std::string take_exponent(std::string_view& text) {
  for (const char* mark : {"e", "e+", "e-"}) {
    if (const std::string power = take_after(mark, text); !power.empty()) {
      return mark + power;
    }
  }
  return {};
}

/// Adds the groups of thousands that follow to `whole`. India's have two digits, but for the last.
void take_thousands(std::string_view mark, std::string_view& text, std::string& whole) {
  std::string_view rest = text;
  std::string longer = whole;
  for (std::string group; !(group = take_after(mark, rest)).empty() && group.size() <= 3;) {
    if (group.size() == 1 || (group.size() == 2 && mark != ",")) {
      return;
    }
    longer += group;
    if (group.size() == 3) {
      whole = longer;
      text = rest;
    }
  }
}

/// Whether two groups of three digits follow, each after a space, and no longer one.
bool has_millions(std::string_view text) {
  int groups = 0;
  for (std::string group; !(group = take_after(" ", text)).empty(); ++groups) {
    if (group.size() != 3) {
      return false;
    }
  }
  return groups >= 2;
}

/// As in 2.5^-1 and 6.02x10^23.
void take_power(std::string_view& text, double& value) {
  for (const std::string_view mark : {"x10^", "×10^", "^"}) {
    for (const int sign : {1, -1}) {
      const std::string power =
          text.starts_with(mark) ? take_after(std::string(mark) + (sign < 0 ? "-" : ""), text) : "";
      if (!power.empty()) {
        const double exponent = sign * value_of(power);
        value = mark == "^" ? std::pow(value, exponent) : value * std::pow(10, exponent);
        return;
      }
    }
  }
}

bool read_digits(char decimal_mark, std::string_view& text, double& value) {
  std::string_view rest = text.substr(text.starts_with(' ') ? 1 : 0);
  if (!first_word(rest).empty()) {
    return false;
  }
  std::string whole = take_digits(rest);
  if (std::string_view after = rest; whole.empty() && take_after(".", after).empty()) {
    return false;
  }
  if (whole.empty()) {
    whole = "0";
  }
  if (const std::string below = take_after(fraction_slash, rest); !below.empty()) {
    value = value_of('0' + whole.substr(0, whole.size() - 1)) +
            ((whole.back() - '0') / value_of(below));
  } else if (const std::string under = take_after("/", rest); !under.empty()) {
    value = value_of(whole) / value_of(under);
  } else {
    if (whole.front() != '0') {
      take_thousands(decimal_mark == '.' ? "," : ".", rest, whole);
      take_thousands("'", rest, whole);
      // English seldom groups with spaces, so in "room 2 100 percent" it has two numbers.
      if (whole.size() <= 3 &&
          (decimal_mark == ',' || rest.starts_with(" 0") || has_millions(rest))) {
        take_thousands(" ", rest, whole);
      }
    }
    std::string places = take_after(".", rest);
    places = places.empty() ? take_after(",", rest) : places;
    value = value_of(whole + '.' + places + (places.empty() ? "" : take_exponent(rest)));
    take_power(rest, value);
  }
  // Dates, versions and lists, such as 5/3/18, 1.2.3 and 1,2,3, go on.
  std::string_view after = rest;
  const bool goes_on = !take_after(".", after).empty() || !take_after(",", after).empty() ||
                       !take_after("/", after).empty();
  if (goes_on || whole.size() > most_digits || !std::isfinite(value)) {
    return false;
  }
  text = rest;
  return true;
}

}  // namespace

Rule<double> fraction_in_digits() {
  const auto has_slash = x3::lexeme[+x3::standard::digit >> (x3::lit('/') | "\u2044")];
  return &has_slash >>
         digits('.')[with([](double& value, double read) { return (value = read) < 1; })];
}

Rule<double> digits(char decimal_mark) {
  return Rule<double>([decimal_mark](std::string_view& text, double& value) {
    return read_digits(decimal_mark, text, value);
  });
}

double decimals_of(const std::string& places) {
  return value_of("0." + places);
}

Rule<double> with_sign(const Rule<double>& number, const std::string& minus) {
  const auto negate = with([](double& value, double read) { value = -read; });
  const auto sign = [](const char* mark) {
    return x3::lexeme[mark >> -x3::lit(' ') >> &(-x3::lit('.') >> x3::standard::digit)];
  };
  return ((sign("-") | sign("−") | sign("–") | words(minus)) >> number[negate]) |
         (-sign("+") >> number[keep]);
}

}  // namespace espalier::values

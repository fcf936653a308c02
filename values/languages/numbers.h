#pragma once

#include "values/rule.h"

namespace espalier::values {

/// The rules of a language's numbers, from which those of its durations and times are made.
struct NumberRules {
  /// In words, without a sign or a fraction.
  Rule<double> whole;
  /// In words or in digits, perhaps with a fraction.
  Rule<double> amount;
  /// An amount, perhaps with a sign.
  Rule<double> number;
  Rule<double> ordinal;
  Rule<double> percent;
};

NumberRules english_numbers();
NumberRules chinese_numbers();

}  // namespace espalier::values

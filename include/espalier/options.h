#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "espalier/error.h"

namespace espalier {

/// One thing that `train --set NAME=VALUE` can change.
struct OptionSpec {
  const char* name;
  const char* default_value;
  const char* help;
};

/// A named group of settings, of an encoder's own options and the trainer's alike.
struct Preset {
  const char* name;
  const char* help;
  /// Such as "width=256 heads=8".
  const char* settings;
};

/// The value of every option. A getter throws Error, naming the option, if the value does not fit.
struct ESPALIER_API Options {
  std::map<std::string, std::string> values;

  std::int64_t integer(const std::string& name, std::int64_t least, std::int64_t most) const;
  double number(const std::string& name, double least, double most) const;

  /// One of `choices`, which have a | between them.
  const std::string& choice(const std::string& name, std::string_view choices) const;

  bool flag(const std::string& name) const { return choice(name, "true|false") == "true"; }
};

}  // namespace espalier

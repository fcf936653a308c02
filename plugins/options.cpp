#include "espalier/options.h"

#include <fmt/format.h>
#include <algorithm>
#include <charconv>

#include "io/quoting.h"
#include "io/strings.h"

namespace espalier {
namespace {

const std::string& value_of(const Options& options, const std::string& name) {
  const auto found = options.values.find(name);
  if (found == options.values.end()) {
    throw Error("there is no option " + quote(name));
  }
  return found->second;
}

template <typename Number>
Number read(const Options& options, const std::string& name, std::string_view kind, Number least,
            Number most) {
  const std::string& text = value_of(options, name);
  Number value{};
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (failure != std::errc{} || end != text.data() + text.size() ||
      !(value >= least && value <= most)) {
    throw Error(fmt::format("option {} takes {} from {} to {}, not {}", name, kind, least, most,
                            quote(text)));
  }
  return value;
}

}  // namespace

std::int64_t Options::integer(const std::string& name, std::int64_t least,
                              std::int64_t most) const {
  return read(*this, name, "a whole number", least, most);
}

double Options::number(const std::string& name, double least, double most) const {
  return read(*this, name, "a number", least, most);
}

const std::string& Options::choice(const std::string& name, std::string_view choices) const {
  const std::string& text = value_of(*this, name);
  if (std::ranges::count(split(choices, '|'), text) == 0) {
    throw Error(fmt::format("option {} takes {}, not {}", name, choices, quote(text)));
  }
  return text;
}

}  // namespace espalier

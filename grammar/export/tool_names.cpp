#include "grammar/export/tool_names.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <xxhash.h>
#include <algorithm>

namespace espalier {
namespace {

constexpr std::size_t longest_tool_name = 64;
constexpr int hash_digits = 12;

bool is_plain_name(std::string_view name) {
  static const RE2 plain("[A-Za-z0-9]+([ _][A-Za-z0-9]+)*");
  return RE2::FullMatch(name, plain);
}

std::string with_replaced(std::string_view name, char from, char to) {
  std::string changed(name);
  std::ranges::replace(changed, from, to);
  return changed;
}

/// `words` are what can be read of `name`.
std::string hashed_name(std::string words, std::string_view name) {
  static const RE2 others("[^A-Za-z0-9]+", RE2::Latin1);
  static const RE2 edges("^_|_$");
  RE2::GlobalReplace(&words, others, "_");
  RE2::GlobalReplace(&words, edges, "");
  const std::uint64_t hash = XXH64(name.data(), name.size(), 0) >> (64 - (4 * hash_digits));
  return fmt::format("{}--{:0{}x}",
                     words.empty() ? "x" : words.substr(0, longest_tool_name - hash_digits - 2),
                     hash, hash_digits);
}

}  // namespace

std::string function_name(std::string_view domain, std::string_view intent) {
  const std::string both = fmt::format("{}__{}", domain, intent);
  return is_plain_name(domain) && is_plain_name(intent) && both.size() <= longest_tool_name
             ? with_replaced(both, ' ', '-')
             : hashed_name(both, fmt::format("{}:{}", domain.size(), both));
}

std::string argument_name(std::string_view slot) {
  return is_plain_name(slot) && slot.size() <= longest_tool_name
             ? with_replaced(slot, ' ', '-')
             : hashed_name(std::string(slot), slot);
}

std::optional<IntentName> plain_intent_of(std::string_view function) {
  const std::size_t gap = function.find("__");
  if (gap == std::string_view::npos) {
    return std::nullopt;
  }
  IntentName name{with_replaced(function.substr(0, gap), '-', ' '),
                  with_replaced(function.substr(gap + 2), '-', ' ')};
  return function_name(name.domain, name.intent) == function ? std::optional(name) : std::nullopt;
}

std::optional<std::string> plain_slot_of(std::string_view argument) {
  std::string slot = with_replaced(argument, '-', ' ');
  return argument_name(slot) == argument ? std::optional(slot) : std::nullopt;
}

}  // namespace espalier

#pragma once

#include <optional>
#include <string>
#include <string_view>

// The names of intents and slots in tool calls, which may have only 64 of [A-Za-z0-9_-].
//
// A plain name, of ASCII words with one space or underscore between them, is kept, with "-" for
// each space. Any other is shortened to its ASCII words, "--" and a hash. These rules never change,
// since calls that were saved or learnt hold their results.
namespace espalier {

/// Such as `alarm__create-alarm`.
std::string function_name(std::string_view domain, std::string_view intent);

std::string argument_name(std::string_view slot);

struct IntentName {
  std::string domain;
  std::string intent;
};

/// What `function_name` made `function` of, unless that took a hash or it is not such a name.
std::optional<IntentName> plain_intent_of(std::string_view function);

/// The same for `argument_name`.
std::optional<std::string> plain_slot_of(std::string_view argument);

}  // namespace espalier

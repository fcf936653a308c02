#pragma once

#include <string>
#include <string_view>

#include "espalier/error.h"

// Writes users' text so that it stays text.
namespace espalier {

/// `text`, with `\uXXXX` for each character that would steer a terminal, break the line or reverse
/// what follows it.
std::string printable(std::string_view text);

/// `text` as a JSON string, which is how `.onto` files, brackets and messages all quote.
std::string quote(std::string_view text);
void append_quoted(std::string_view text, std::string& out);

/// The inverse of `quote`. Throws Error if `literal` holds an unknown escape.
std::string unquote(std::string_view literal);

}  // namespace espalier

#pragma once

#include <string>
#include <string_view>

#include "espalier/error.h"
#include "espalier/frame.h"

// The BiRGAT paper's notation: { car [ switch_device ( act = on ) ( target ? ) ] }
// It holds names and values, and no offsets or confidence.
namespace espalier {

/// A name or a value that holds one of these is quoted.
inline constexpr const char* bracket_punctuation = "{}[]()=?\"";

/// A name or a value as the notation writes it.
std::string bracket_word(const std::string& text);

/// One line, quoted only where it must be.
std::string print_brackets(const Frame& frame);

/// Throws InputError, with the column and what was expected there.
Frame parse_brackets(std::string_view text);

}  // namespace espalier

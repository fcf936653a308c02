#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "espalier/frame.h"

namespace espalier {

/// Decodes the code point at the byte `at` and moves past it. Negative if it is ill-formed.
std::int32_t next_code_point(std::string_view text, std::size_t& at);

void append_code_point(std::string& text, std::int32_t code_point);

/// The first byte of `text` that is not well-formed UTF-8, or `npos`.
std::size_t find_invalid_utf8(std::string_view text);

/// Throws InputError, naming the first bad byte, if `text` is not UTF-8.
void check_utf8(std::string_view text);

int count_code_points(std::string_view text);

/// The code points `offsets` of `text`, or nothing if they are not all there.
std::optional<std::string_view> slice(std::string_view text, Offsets offsets);

/// The first byte from `at` on that does not belong to white space, or the size of `text`.
std::size_t skip_white_space(std::string_view text, std::size_t at);

/// `text` without white space at either end.
std::string_view trim(std::string_view text);

/// NFKC, which keeps case.
std::string nfkc(std::string_view text);

/// The same, but it keeps the accents that stand alone, such as ´, of which NFKC makes a space and
/// a combining mark.
std::string nfkc_of_value(std::string_view text);

/// `text` in lower case and without white space.
std::string squeeze(std::string_view text);

}  // namespace espalier

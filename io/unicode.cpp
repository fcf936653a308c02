#include "io/unicode.h"

#include <fmt/format.h>
#include <unicode/locid.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>
#include <algorithm>
#include <array>

#include "io/icu_status.h"

namespace espalier {
namespace {

bool starts_code_point(char byte) {
  return !U8_IS_TRAIL(byte);
}

std::size_t byte_of(std::string_view text, int code_point) {
  std::size_t at = 0;
  for (int seen = 0; at < text.size(); ++at) {
    if (starts_code_point(text[at]) && seen++ == code_point) {
      break;
    }
  }
  return at;
}

std::string to_utf8(const icu::UnicodeString& text) {
  std::string bytes;
  text.toUTF8String(bytes);
  return bytes;
}

}  // namespace

std::int32_t next_code_point(std::string_view text, std::size_t& at) {
  UChar32 code_point = 0;
  // NOLINTNEXTLINE(bugprone-inc-dec-in-conditions): inside ICU's macro
  U8_NEXT(text, at, text.size(), code_point);
  return code_point;
}

void append_code_point(std::string& text, std::int32_t code_point) {
  std::array<char, U8_MAX_LENGTH> bytes{};
  std::size_t size = 0;
  U8_APPEND_UNSAFE(bytes, size, code_point);
  text.append(bytes.data(), size);
}

std::size_t find_invalid_utf8(std::string_view text) {
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t start = at;
    if (next_code_point(text, at) < 0) {
      return start;
    }
  }
  return std::string_view::npos;
}

void check_utf8(std::string_view text) {
  if (const std::size_t at = find_invalid_utf8(text); at != std::string_view::npos) {
    throw InputError("invalid_utf8", fmt::format("the text is not UTF-8: byte {} is 0x{:02X}",
                                                 at + 1, static_cast<unsigned char>(text[at])));
  }
}

int count_code_points(std::string_view text) {
  return static_cast<int>(std::ranges::count_if(text, starts_code_point));
}

std::optional<std::string_view> slice(std::string_view text, Offsets offsets) {
  if (offsets.start < 0 || offsets.start > offsets.end || offsets.end > count_code_points(text)) {
    return std::nullopt;
  }
  const std::size_t start = byte_of(text, offsets.start);
  return text.substr(start, byte_of(text, offsets.end) - start);
}

std::size_t skip_white_space(std::string_view text, std::size_t at) {
  for (std::size_t past = at; at < text.size(); at = past) {
    const bool is_visible_ascii = text[at] > ' ' && text[at] <= '~';
    if (is_visible_ascii || !u_isUWhiteSpace(next_code_point(text, past))) {
      break;
    }
  }
  return at;
}

std::string_view trim(std::string_view text) {
  text.remove_prefix(skip_white_space(text, 0));
  for (std::size_t last = text.size(); last-- > 0;) {
    if (starts_code_point(text[last])) {
      if (skip_white_space(text, last) < text.size()) {
        break;
      }
      text = text.substr(0, last);
    }
  }
  return text;
}

std::string nfkc(std::string_view text) {
  IcuStatus status;
  const auto* normalizer = icu::Normalizer2::getNFKCInstance(status);
  status.assertSuccess();
  return to_utf8(normalizer->normalize(icu::UnicodeString::fromUTF8(text), status));
}

std::string nfkc_of_value(std::string_view text) {
  std::string value;
  std::size_t done = 0;
  for (std::size_t at = 0, past = 0; at < text.size(); at = past) {
    const std::int32_t code_point = next_code_point(text, past);
    const std::string_view character = text.substr(at, past - at);
    if (code_point >= 0x80 && !u_isUWhiteSpace(code_point) && nfkc(character).starts_with(' ')) {
      value.append(nfkc(text.substr(done, at - done))).append(character);
      done = past;
    }
  }
  return value + nfkc(text.substr(done));
}

std::string squeeze(std::string_view text) {
  const auto lower = icu::UnicodeString::fromUTF8(text).toLower(icu::Locale::getRoot());
  icu::UnicodeString squeezed;
  for (int32_t at = 0; at < lower.length(); ++at) {
    if (!u_isUWhiteSpace(lower[at])) {
      squeezed += lower[at];
    }
  }
  return to_utf8(squeezed);
}

}  // namespace espalier

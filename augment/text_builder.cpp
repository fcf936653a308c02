#include "augment/text_builder.h"

#include <unicode/uchar.h>
#include <unicode/uscript.h>
#include <utility>

#include "io/strings.h"
#include "io/unicode.h"

namespace espalier {

bool is_unspaced(std::int32_t code_point) {
  return uscript_hasScript(code_point, USCRIPT_HAN) ||
         uscript_hasScript(code_point, USCRIPT_HIRAGANA) ||
         uscript_hasScript(code_point, USCRIPT_KATAKANA) ||
         u_getIntPropertyValue(code_point, UCHAR_EAST_ASIAN_WIDTH) == U_EA_FULLWIDTH;
}

void TextBuilder::add(std::string_view words) {
  for (bool first = true; const std::string_view word : split(words, ' ')) {
    space_waits_ |= !std::exchange(first, false);
    if (!word.empty()) {
      space_waits_ &= word.find_first_not_of(",.;:?!") != std::string_view::npos;
      add_verbatim(word);
    }
  }
  space_waits_ |= words.ends_with(' ');
}

Offsets TextBuilder::add_verbatim(std::string_view words) {
  if (words.empty()) {
    return {size_, size_};
  }
  std::size_t at = 0;
  std::int32_t code_point = next_code_point(words, at);
  if (std::exchange(space_waits_, false) && size_ > 0 && !ends_unspaced_ &&
      !is_unspaced(code_point)) {
    text_ += ' ';
    ++size_;
  }
  const int start = size_++;
  for (; at < words.size(); ++size_) {
    code_point = next_code_point(words, at);
  }
  text_ += words;
  ends_unspaced_ = is_unspaced(code_point);
  return {start, size_};
}

}  // namespace espalier

#pragma once

#include <string>
#include <string_view>

#include "espalier/frame.h"

namespace espalier {

/// Puts a sentence together from pieces. A run of spaces becomes one, and there is none at either
/// end, before a closing mark, or beside Chinese or Japanese text.
class TextBuilder {
 public:
  /// Adds `words`, and tidies their spaces.
  void add(std::string_view words);

  /// Adds `words` just as they are, and returns their code points in the text.
  Offsets add_verbatim(std::string_view words);

  const std::string& text() const { return text_; }
  /// In code points.
  int size() const { return size_; }

 private:
  std::string text_;
  int size_ = 0;
  bool space_waits_ = false;
  bool ends_unspaced_ = false;
};

/// Whether `code_point` is Han, kana, or the punctuation that goes with them.
bool is_unspaced(std::int32_t code_point);

}  // namespace espalier

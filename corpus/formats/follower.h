#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "espalier/frame.h"

namespace espalier {

/// Follows an annotated copy of an utterance through the original, which may be spaced otherwise.
class Follower {
 public:
  /// Throws InputError if `text` is past the limit on an utterance.
  explicit Follower(std::string_view text);

  /// Moves past `words`. Throws InputError unless they come next, white space aside.
  void pass(std::string_view words);

  /// The same, and gives those words as a slot. Throws InputError also if there are none.
  Slot pass_slot(std::string_view words, const std::string& name);

  /// The byte at which the next word starts.
  std::size_t next_word() const;

  /// A slot of all that was passed from the byte `start` on, or nothing if that is nothing.
  std::optional<Slot> slot_from(std::size_t start, const std::string& name) const;

 private:
  std::string_view text_;
  std::size_t at_ = 0;
};

/// A slot without a name for the code points `offsets` of `text`, less any white space at their
/// ends. Nothing if they are not all there, or are blank.
std::optional<Slot> trimmed_slot(std::string_view text, Offsets offsets);

}  // namespace espalier

#include "corpus/formats/follower.h"

#include "io/json.h"
#include "io/quoting.h"
#include "io/unicode.h"
#include "text/utterance.h"

namespace espalier {

Follower::Follower(std::string_view text) : text_(text) {
  check_length(text);
}

void Follower::pass(std::string_view words) {
  for (std::size_t start = skip_white_space(words, 0); start < words.size();) {
    std::size_t end = start;
    next_code_point(words, end);
    at_ = next_word();
    if (!text_.substr(at_).starts_with(words.substr(start, end - start))) {
      refuse_record("the annotation's " + quote(trim(words)) + " is not in the utterance");
    }
    at_ += end - start;
    start = skip_white_space(words, end);
  }
}

Slot Follower::pass_slot(std::string_view words, const std::string& name) {
  const std::size_t start = next_word();
  pass(words);
  std::optional<Slot> slot = slot_from(start, name);
  if (!slot) {
    refuse_record("a slot has no words");
  }
  return *std::move(slot);
}

std::size_t Follower::next_word() const {
  return skip_white_space(text_, at_);
}

std::optional<Slot> Follower::slot_from(std::size_t start, const std::string& name) const {
  if (start >= at_) {
    return std::nullopt;
  }
  return Slot{
      name, std::string(text_.substr(start, at_ - start)), std::nullopt,
      Offsets{count_code_points(text_.substr(0, start)), count_code_points(text_.substr(0, at_))}};
}

std::optional<Slot> trimmed_slot(std::string_view text, Offsets offsets) {
  const std::string_view within =
      offsets.start < offsets.end ? slice(text, offsets).value_or("") : "";
  const std::string_view words = trim(within);
  if (fold(words).empty()) {
    return std::nullopt;
  }
  const int start =
      offsets.start + count_code_points(within.substr(0, skip_white_space(within, 0)));
  return Slot{"", std::string(words), std::nullopt,
              Offsets{start, start + count_code_points(words)}};
}

}  // namespace espalier

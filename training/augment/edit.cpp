#include "training/augment/edit.h"

#include "io/unicode.h"
#include "records/each_slot.h"

namespace espalier {
namespace {

std::string spliced(const std::string& input, Offsets span, const std::string& text) {
  return text_at(input, {0, span.start}) + text +
         text_at(input, {span.end, count_code_points(input)});
}

}  // namespace

std::string text_at(const std::string& input, Offsets offsets) {
  return std::string(slice(input, offsets).value_or(""));
}

void splice(Record& record, Offsets span, const std::string& text) {
  const int growth = span.start + count_code_points(text) - span.end;
  record.input = spliced(record.input, span, text);
  for_each_slot(record.frame, [&](const Domain&, const Intent&, Slot& slot) {
    if (slot.offsets && slot.offsets->end >= span.end) {
      slot.offsets->start += slot.offsets->start >= span.end ? growth : 0;
      slot.offsets->end += growth;
      (slot.raw ? *slot.raw : slot.value) = text_at(record.input, *slot.offsets);
    }
  });
}

bool replace(Record& record, Offsets span, const std::string& text, TokenizerVersion version) {
  const Offsets changed{span.start, span.start + count_code_points(text)};
  const Utterance after(spliced(record.input, span, text), version);
  const std::optional<TokenSpan> tokens = after.covering(changed);
  if (!tokens || after.offsets(*tokens) != changed) {
    return false;
  }
  splice(record, span, text);
  return true;
}

bool is_free(const Frame& frame, Offsets span) {
  bool free = true;
  for_each_slot(frame, [&](const Domain&, const Intent&, const Slot& slot) {
    if (slot.offsets) {
      const auto [start, end] = *slot.offsets;
      free &= end <= span.start || span.end <= start || (start <= span.start && span.end <= end);
    }
  });
  return free;
}

}  // namespace espalier

#include "augment/edit.h"

#include <unicode/uchar.h>
#include <algorithm>

#include "grammar/each_slot.h"
#include "io/unicode.h"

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

std::vector<Offsets> said_spans(const Frame& frame) {
  std::vector<Offsets> spans;
  for_each_slot(frame, [&](const Domain&, const Intent&, const Slot& slot) {
    if (slot.offsets) {
      spans.push_back(*slot.offsets);
    }
  });
  return spans;
}

bool has_slot_at(const Frame& frame, Offsets offsets) {
  return std::ranges::any_of(said_spans(frame), [&](Offsets said) {
    return said.start < offsets.end && offsets.start < said.end;
  });
}

void shift_slots(Frame& frame, int count) {
  for_each_slot(frame, [&](const Domain&, const Intent&, Slot& slot) {
    if (slot.offsets) {
      slot.offsets = {slot.offsets->start + count, slot.offsets->end + count};
    }
  });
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

bool replace(Record& record, Offsets span, const std::string& text) {
  const Offsets changed{span.start, span.start + count_code_points(text)};
  const Utterance after(spliced(record.input, span, text));
  const std::optional<TokenSpan> tokens = after.covering(changed);
  if (!tokens || after.offsets(*tokens) != changed) {
    return false;
  }
  splice(record, span, text);
  return true;
}

void tidy_spaces(Record& record) {
  std::string& text = record.input;
  for (auto byte = std::ssize(text) - 1; byte >= 0; --byte) {
    if (text[byte] == ' ' && (byte == 0 || byte + 1 == std::ssize(text) || text[byte - 1] == ' ')) {
      const int place = count_code_points(std::string_view(text).substr(0, byte));
      text.erase(byte, 1);
      for_each_slot(record.frame, [&](const Domain&, const Intent&, Slot& slot) {
        if (slot.offsets) {
          const auto [start, end] = *slot.offsets;
          slot.offsets = {start - (start > place ? 1 : 0), end - (end > place ? 1 : 0)};
          (slot.raw ? *slot.raw : slot.value) = text_at(text, *slot.offsets);
        }
      });
    }
  }
}

bool is_closing_mark(std::int32_t code_point) {
  return code_point != ':' && u_hasBinaryProperty(code_point, UCHAR_TERMINAL_PUNCTUATION);
}

int unclosed_length(const Record& record) {
  int length = 1;
  int count = 0;
  for (std::size_t at = 0; at < record.input.size();) {
    const std::int32_t code_point = next_code_point(record.input, at);
    ++count;
    length = is_closing_mark(code_point) || u_isUWhiteSpace(code_point) ? length : count;
  }
  for (const Offsets said : said_spans(record.frame)) {
    length = std::max(length, said.end);
  }
  return length;
}

bool is_free(const Frame& frame, Offsets span) {
  return std::ranges::all_of(said_spans(frame), [&](Offsets said) {
    const auto [start, end] = said;
    return end <= span.start || span.end <= start || (start <= span.start && span.end <= end);
  });
}

Slot moved(Slot slot, Offsets offsets) {
  const int shift = offsets.start - slot.offsets.value_or(offsets).start;
  for_slot_and_parts(slot, [&](Slot& part) {
    if (part.offsets) {
      part.offsets = {part.offsets->start + shift, part.offsets->end + shift};
    }
  });
  slot.offsets = offsets;
  return slot;
}

bool has_child_at(const Frame& frame, Offsets offsets) {
  bool found = false;
  for_each_slot(frame, [&](const Domain&, const Intent&, const Slot& slot) {
    found |= slot.child && slot.offsets == offsets;
  });
  return found;
}

void add_slot(Slot slot, Offsets offsets, Record& row) {
  slot = moved(std::move(slot), offsets);
  (slot.raw ? *slot.raw : slot.value) = text_at(row.input, offsets);
  Intent& intent = row.frame.domains.back().intents.back();
  std::erase(intent.missing, slot.name);
  intent.slots.push_back(std::move(slot));
}

}  // namespace espalier

#include "training/augment/swap.h"

#include <algorithm>
#include <functional>
#include <set>

#include "io/strings.h"
#include "io/unicode.h"
#include "text/utterance.h"
#include "training/augment/sample.h"

namespace espalier {
namespace {

/// Each span that can be swapped, last first, and its role. Two spans have one role if they fill
/// the same slots of the same intents, and these imply the same values.
using Roles = std::map<Offsets, std::string, std::greater<>>;

Roles roles_in(const Frame& frame) {
  Roles roles;
  for (const Domain& domain : frame.domains) {
    for (const Intent& intent : domain.intents) {
      std::vector<std::string> context = {domain.name, intent.name};
      for (const Slot& slot : intent.slots) {
        if (!slot.offsets) {
          context.insert(context.end(), {slot.name, slot.value});
        }
      }
      for (const Slot& slot : intent.slots) {
        if (slot.offsets) {
          roles[*slot.offsets] +=
              join({join(context, "\t"), slot.name, slot.raw ? slot.value : "", ""}, "\n");
        }
      }
    }
  }
  Roles free;
  std::ranges::copy_if(roles, std::inserter(free, free.end()), [&](const auto& entry) {
    const Offsets own = entry.first;
    return std::ranges::all_of(roles, [&](const auto& other) {
      const auto [start, end] = other.first;
      return end <= own.start || own.end <= start || (start <= own.start && own.end <= end);
    });
  });
  return free;
}

std::string text_at(const std::string& input, Offsets offsets) {
  return std::string(slice(input, offsets).value_or(""));
}

/// Leaves `record` alone if `text` would run into a neighbouring token.
void replace(Record& record, Offsets span, const std::string& text) {
  const int end = span.start + count_code_points(text);
  const Utterance changed(text_at(record.input, {0, span.start}) + text +
                          text_at(record.input, {span.end, count_code_points(record.input)}));
  const std::optional<TokenSpan> tokens = changed.covering({span.start, end});
  if (!tokens || changed.offsets(*tokens) != Offsets{span.start, end}) {
    return;
  }
  record.input = changed.text();
  for (Domain& domain : record.frame.domains) {
    for (Intent& intent : domain.intents) {
      for (Slot& slot : intent.slots) {
        if (slot.offsets && slot.offsets->end >= span.end) {
          slot.offsets->start += slot.offsets->start >= span.end ? end - span.end : 0;
          slot.offsets->end += end - span.end;
          (slot.raw ? *slot.raw : slot.value) = text_at(record.input, *slot.offsets);
        }
      }
    }
  }
}

}  // namespace

ValueSwapper::ValueSwapper(const std::vector<Record>& located) {
  std::map<std::string, std::set<std::string>> seen;
  for (const Record& record : located) {
    for (const auto& [span, role] : roles_in(record.frame)) {
      const std::string text = text_at(record.input, span);
      if (seen[role].insert(fold(text)).second) {
        texts_[role].push_back(text);
      }
    }
  }
}

Record ValueSwapper::swap(Record record, double share, std::mt19937_64& random) const {
  for (const auto& [span, role] : roles_in(record.frame)) {
    if (chance(share, random)) {
      replace(record, span, pick(texts_.at(role), random));
    }
  }
  return record;
}

}  // namespace espalier

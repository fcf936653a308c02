#include "augment/swap.h"

#include <functional>
#include <set>

#include "augment/edit.h"
#include "augment/sample.h"
#include "grammar/each_slot.h"
#include "io/strings.h"

namespace espalier {
namespace {

/// Each span that can be swapped, last first, and its role. Two spans have one role if they fill
/// the same slots of the same intents, these imply the same values, and they hold the same
/// children.
using Roles = std::map<Offsets, std::string, std::greater<>>;

/// A child's name, and the values that it implies.
std::string shape_of(const Intent& child) {
  std::string shape = child.name;
  for (const Slot& slot : child.slots) {
    shape += slot.offsets ? "" : join({"", slot.name, slot.value}, "\t");
  }
  return shape;
}

Roles roles_in(const Frame& frame) {
  Roles roles;
  for_each_intent(frame, [&](const Domain& domain, const Intent& intent) {
    std::vector<std::string> context = {domain.name, intent.name};
    for (const Slot& slot : intent.slots) {
      if (!slot.offsets) {
        context.insert(context.end(), {slot.name, slot.value});
      }
    }
    for (const Slot& slot : intent.slots) {
      if (slot.offsets) {
        roles[*slot.offsets] += join({join(context, "\t"), slot.name, slot.raw ? slot.value : "",
                                      slot.child ? shape_of(*slot.child) : "", ""},
                                     "\n");
      }
    }
  });
  std::erase_if(roles, [&](const auto& entry) { return !is_free(frame, entry.first); });
  return roles;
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
    if (const auto texts = texts_.find(role); chance(share, random) && texts != texts_.end()) {
      replace(record, span, pick(texts->second, random));
    }
  }
  return record;
}

}  // namespace espalier

#pragma once

#include "espalier/frame.h"

// The one walk over a tree. A frame or an intent may be const.
namespace espalier {

/// Calls `visit(intent, parent)` for `intent`, and then for each of its descendants in the order
/// that they open. `parent` points to the intent whose slot holds it, or is null.
template <typename AnyIntent>
void for_each_in_tree(AnyIntent& intent, const auto& visit, AnyIntent* parent = nullptr) {
  visit(intent, parent);
  for (auto& slot : intent.slots) {
    if (slot.child) {
      for_each_in_tree(*slot.child, visit, &intent);
    }
  }
}

/// Calls `visit(slot)` for `slot`, and for each below it.
void for_slot_and_parts(auto& slot, const auto& visit) {
  visit(slot);
  if (slot.child) {
    for_each_in_tree(*slot.child, [&](auto& intent, auto* /*parent*/) {
      for (auto& part : intent.slots) {
        visit(part);
      }
    });
  }
}

/// Calls `visit(domain, intent)` for each intent that no slot holds.
void for_each_request(auto& frame, const auto& visit) {
  for (auto& domain : frame.domains) {
    for (auto& intent : domain.intents) {
      visit(domain, intent);
    }
  }
}

/// The same for each intent, children included.
void for_each_intent(auto& frame, const auto& visit) {
  for_each_request(frame, [&](auto& domain, auto& request) {
    for_each_in_tree(request, [&](auto& intent, auto* /*parent*/) { visit(domain, intent); });
  });
}

/// Calls `visit(domain, intent, slot)` for each slot of those.
void for_each_slot(auto& frame, const auto& visit) {
  for_each_intent(frame, [&](auto& domain, auto& intent) {
    for (auto& slot : intent.slots) {
      visit(domain, intent, slot);
    }
  });
}

/// 1 for an intent without children.
inline int depth_of(const Intent& intent) {
  int below = 0;
  for (const Slot& slot : intent.slots) {
    const int own = slot.child ? depth_of(*slot.child) : 0;
    below = own > below ? own : below;
  }
  return 1 + below;
}

}  // namespace espalier

#pragma once

#include "espalier/frame.h"

namespace espalier {

/// Calls `visit(domain, intent)` for each intent of `frame`, which may be const.
void for_each_intent(auto& frame, const auto& visit) {
  for (auto& domain : frame.domains) {
    for (auto& intent : domain.intents) {
      visit(domain, intent);
    }
  }
}

/// Calls `visit(domain, intent, slot)` for each slot.
void for_each_slot(auto& frame, const auto& visit) {
  for_each_intent(frame, [&](auto& domain, auto& intent) {
    for (auto& slot : intent.slots) {
      visit(domain, intent, slot);
    }
  });
}

}  // namespace espalier

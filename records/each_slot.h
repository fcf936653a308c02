#pragma once

#include "espalier/frame.h"

namespace espalier {

/// Calls `visit(domain, intent, slot)` for each slot of `frame`, which may be const.
void for_each_slot(auto& frame, const auto& visit) {
  for (auto& domain : frame.domains) {
    for (auto& intent : domain.intents) {
      for (auto& slot : intent.slots) {
        visit(domain, intent, slot);
      }
    }
  }
}

}  // namespace espalier

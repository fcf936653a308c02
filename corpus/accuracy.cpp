#include "corpus/accuracy.h"

#include <set>

#include "text/unicode.h"

namespace espalier {
namespace {

using Slots = std::multiset<std::pair<std::string, std::string>>;
using Meaning = std::map<std::string, std::vector<std::pair<std::string, Slots>>>;

Meaning meaning_of(const Frame& frame) {
  Meaning meaning;
  for (const Domain& domain : frame.domains) {
    for (const Intent& intent : domain.intents) {
      Slots slots;
      for (const Slot& slot : intent.slots) {
        slots.emplace(slot.name, squeeze(slot.value));
      }
      meaning[domain.name].emplace_back(intent.name, std::move(slots));
    }
  }
  return meaning;
}

}  // namespace

bool same_meaning(const Frame& a, const Frame& b) {
  return meaning_of(a) == meaning_of(b);
}

}  // namespace espalier

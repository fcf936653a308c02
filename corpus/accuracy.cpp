#include "corpus/accuracy.h"

#include <algorithm>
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

struct Sets {
  explicit Sets(const Frame& frame) {
    for (const Domain& domain : frame.domains) {
      for (const Intent& intent : domain.intents) {
        intents.insert(intent.name);
        for (const Slot& slot : intent.slots) {
          slots.emplace(slot.name, slot.offsets);
        }
      }
    }
  }

  bool operator==(const Sets&) const = default;

  std::set<std::string> intents;
  std::set<std::pair<std::string, std::optional<Offsets>>> slots;
};

}  // namespace

bool same_meaning(const Frame& a, const Frame& b) {
  return meaning_of(a) == meaning_of(b);
}

bool is_right(const Record& gold, const Frame& predicted) {
  return gold.flat ? Sets(gold.frame) == Sets(predicted) : same_meaning(gold.frame, predicted);
}

void FlatAccuracy::add(const Frame& gold, const Frame& predicted, bool right) {
  overall.add(right);
  const Sets wanted(gold);
  const Sets offered(predicted);
  intents.add(wanted.intents == offered.intents);
  slots_right += std::ranges::count_if(
      offered.slots, [&](const auto& slot) { return wanted.slots.contains(slot); });
  slots_wanted += wanted.slots.size();
  slots_offered += offered.slots.size();
}

}  // namespace espalier

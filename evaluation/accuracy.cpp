#include "evaluation/accuracy.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "io/unicode.h"
#include "records/each_slot.h"
#include "values/resolved.h"

namespace espalier {
namespace {

using Slots = std::multiset<std::pair<std::string, std::string>>;
using CanonicalFrame = std::map<std::string, std::vector<std::pair<std::string, Slots>>>;

Slots slots_of(const Intent& intent) {
  Slots slots;
  for (const Slot& slot : intent.slots) {
    slots.emplace(slot.name, squeeze(slot.value));
  }
  return slots;
}

CanonicalFrame meaning_of(const Frame& frame) {
  CanonicalFrame meaning;
  for_each_intent(frame, [&](const Domain& domain, const Intent& intent) {
    meaning[domain.name].emplace_back(intent.name, slots_of(intent));
  });
  return meaning;
}

/// Takes out of `others` the one of `intent`'s name whose slots differ least, and gives those.
std::optional<Slots> take_likest(const Intent& intent, CanonicalFrame::mapped_type& others) {
  const Slots own = slots_of(intent);
  const auto likest = std::ranges::min_element(others, {}, [&](const auto& other) {
    Slots apart;
    std::ranges::set_symmetric_difference(own, other.second, std::inserter(apart, apart.end()));
    return std::pair(other.first != intent.name, apart.size());
  });
  if (likest == others.end() || likest->first != intent.name) {
    return std::nullopt;
  }
  Slots slots = std::move(likest->second);
  others.erase(likest);
  return slots;
}

struct Sets {
  explicit Sets(const Frame& frame) {
    for_each_intent(frame, [&](const Domain&, const Intent& intent) {
      intents.insert(intent.name);
      for (const Slot& slot : intent.slots) {
        slots.emplace(slot.name, slot.offsets);
      }
    });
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
  const Tally resolutions = right_resolutions(gold.frame, predicted);
  return resolutions.right == resolutions.total &&
         (gold.flat ? Sets(gold.frame) == Sets(predicted) : same_meaning(gold.frame, predicted));
}

double Tally::margin() const {
  constexpr double z = 1.96;
  const auto n = static_cast<double>(total);
  const double p = percent() / 100;
  return 100 * z * std::sqrt((n * p * (1 - p)) + (z * z / 4)) / (n + (z * z));
}

Tally right_resolutions(const Frame& gold, const Frame& predicted) {
  Tally tally;
  for_each_slot(gold, [&](const Domain& domain, const Intent&, const Slot& wanted) {
    if (!wanted.resolved) {
      return;
    }
    bool found = false;
    for_each_slot(predicted, [&](const Domain& other, const Intent&, const Slot& offered) {
      found |= other.name == domain.name && offered.name == wanted.name && offered.resolved &&
               is_same_value(*offered.resolved, *wanted.resolved);
    });
    tally.add(found);
  });
  return tally;
}

std::vector<bool> right_intents(const Record& gold, const Frame& predicted) {
  CanonicalFrame unclaimed = meaning_of(gold.frame);
  const Sets sets(gold.frame);
  const auto is_there = [&](const Slot& slot) {
    return sets.slots.contains({slot.name, slot.offsets});
  };
  const auto claim = [&](const Domain& domain, const Intent& intent) {
    auto& intents = unclaimed[domain.name];
    const auto found = std::ranges::find(intents, std::pair(intent.name, slots_of(intent)));
    if (found == intents.end()) {
      return false;
    }
    intents.erase(found);
    return true;
  };
  std::vector<bool> right;
  for_each_intent(predicted, [&](const Domain& domain, const Intent& intent) {
    right.push_back(gold.flat ? sets.intents.contains(intent.name) &&
                                    std::ranges::all_of(intent.slots, is_there)
                              : claim(domain, intent));
  });
  return right;
}

std::vector<Differences> differences(const Frame& frame, const Record& other) {
  CanonicalFrame unclaimed = meaning_of(other.frame);
  const Sets sets(other.frame);
  const std::vector<bool> exact = right_intents(other, frame);
  // Exact matches are made first, so that a near one cannot take their place.
  for (std::size_t index = 0; const Domain& domain : frame.domains) {
    for (const Intent& intent : domain.intents) {
      if (exact[index++] && !other.flat) {
        take_likest(intent, unclaimed[domain.name]);
      }
    }
  }
  std::vector<Differences> all;
  for (const Domain& domain : frame.domains) {
    for (const Intent& intent : domain.intents) {
      if (exact[all.size()]) {
        all.push_back({false, std::vector<bool>(intent.slots.size())});
        continue;
      }
      std::optional<Slots> theirs = take_likest(intent, unclaimed[domain.name]);
      Differences& own =
          all.emplace_back(other.flat ? !sets.intents.contains(intent.name) : !theirs);
      for (const Slot& slot : intent.slots) {
        own.slots.push_back(
            other.flat ? !sets.slots.contains({slot.name, slot.offsets})
                       : !theirs || theirs->extract({slot.name, squeeze(slot.value)}).empty());
      }
    }
  }
  return all;
}

std::vector<Claim> intent_claims(const Record& gold, const Frame& predicted) {
  const std::vector<bool> right = right_intents(gold, predicted);
  std::vector<Claim> claims;
  std::size_t index = 0;
  for_each_intent(predicted, [&](const Domain&, const Intent& intent) {
    if (intent.confidence) {
      claims.push_back({*intent.confidence, right[index]});
    }
    ++index;
  });
  return claims;
}

std::vector<Claim> slot_claims(const Record& gold, const Frame& predicted) {
  const std::vector<Differences> wrong = differences(predicted, gold);
  std::vector<Claim> claims;
  auto next = wrong.begin();
  for_each_intent(predicted, [&](const Domain&, const Intent& intent) {
    for (auto is_wrong = next++->slots.begin(); const Slot& slot : intent.slots) {
      if (slot.confidence) {
        claims.push_back({*slot.confidence, !*is_wrong});
      }
      ++is_wrong;
    }
  });
  return claims;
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

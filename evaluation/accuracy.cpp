#include "evaluation/accuracy.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "grammar/each_slot.h"
#include "io/quoting.h"
#include "io/strings.h"
#include "io/unicode.h"
#include "values/resolved.h"

namespace espalier {
namespace {

using Slots = std::multiset<std::pair<std::string, std::string>>;
using Likenesses = std::vector<std::pair<std::string, Slots>>;

Slots slots_of(const Intent& intent) {
  Slots slots;
  for (const Slot& slot : intent.slots) {
    slots.emplace(slot.name, squeeze(slot.value));
  }
  return slots;
}

/// A text that two intents share just if they mean the same, children included.
std::string meaning_of(const Intent& intent) {
  std::vector<std::string> slots;
  slots.reserve(intent.slots.size());
  for (const Slot& slot : intent.slots) {
    slots.push_back(quote(slot.name) + quote(squeeze(slot.value)) +
                    (slot.child ? meaning_of(*slot.child) : ""));
  }
  std::ranges::sort(slots);
  return '[' + quote(intent.name) + join(slots, " ") + ']';
}

/// Of each domain's requests.
std::map<std::string, std::vector<std::string>> meaning_of(const Frame& frame) {
  std::map<std::string, std::vector<std::string>> meaning;
  for_each_request(frame, [&](const Domain& domain, const Intent& intent) {
    meaning[domain.name].push_back(meaning_of(intent));
  });
  return meaning;
}

/// An intent's domain, and whether it is a child. It is compared only with others of its kind.
using IntentKind = std::pair<std::string, bool>;

/// Calls `visit(kind, intent)` in the order of `for_each_intent`.
void for_each_by_kind(const Frame& frame, const auto& visit) {
  for_each_request(frame, [&](const Domain& domain, const Intent& request) {
    for_each_in_tree(request, [&](const Intent& intent, const Intent* parent) {
      visit(IntentKind(domain.name, parent != nullptr), intent);
    });
  });
}

/// Takes out of `others` the one of `intent`'s name whose slots differ least, and gives those.
std::optional<Slots> take_likest(const Intent& intent, Likenesses& others) {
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
  std::multiset<std::pair<IntentKind, std::string>> unclaimed;
  for_each_by_kind(gold.frame, [&](const IntentKind& kind, const Intent& intent) {
    unclaimed.emplace(kind, meaning_of(intent));
  });
  const Sets sets(gold.frame);
  const auto is_there = [&](const Slot& slot) {
    return sets.slots.contains({slot.name, slot.offsets});
  };
  std::vector<bool> right;
  for_each_by_kind(predicted, [&](const IntentKind& kind, const Intent& intent) {
    right.push_back(gold.flat ? sets.intents.contains(intent.name) &&
                                    std::ranges::all_of(intent.slots, is_there)
                              : !unclaimed.extract({kind, meaning_of(intent)}).empty());
  });
  return right;
}

std::vector<Differences> differences(const Frame& frame, const Record& other) {
  std::map<IntentKind, Likenesses> unclaimed;
  for_each_by_kind(other.frame, [&](const IntentKind& kind, const Intent& intent) {
    unclaimed[kind].emplace_back(intent.name, slots_of(intent));
  });
  const Sets sets(other.frame);
  const std::vector<bool> exact = right_intents(other, frame);
  // Exact matches are made first, so that a near one cannot take their place.
  std::size_t index = 0;
  for_each_by_kind(frame, [&](const IntentKind& kind, const Intent& intent) {
    if (exact[index++] && !other.flat) {
      take_likest(intent, unclaimed[kind]);
    }
  });
  std::vector<Differences> all;
  for_each_by_kind(frame, [&](const IntentKind& kind, const Intent& intent) {
    if (exact[all.size()]) {
      all.push_back({false, std::vector<bool>(intent.slots.size())});
      return;
    }
    std::optional<Slots> theirs = take_likest(intent, unclaimed[kind]);
    Differences& own = all.emplace_back(other.flat ? !sets.intents.contains(intent.name) : !theirs);
    for (const Slot& slot : intent.slots) {
      own.slots.push_back(
          other.flat ? !sets.slots.contains({slot.name, slot.offsets})
                     : !theirs || theirs->extract({slot.name, squeeze(slot.value)}).empty());
    }
  });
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

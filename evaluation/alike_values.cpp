#include "evaluation/alike_values.h"

#include <set>

#include "evaluation/accuracy.h"
#include "grammar/each_slot.h"
#include "io/unicode.h"
#include "ontology/narrow.h"
#include "ontology/value_types.h"
#include "records/row_request.h"
#include "values/reader.h"
#include "values/resolved.h"

namespace espalier {
namespace {

/// Calls `read` with the place of each slot that has types and words, and with what a ValueReader
/// needs of it.
void for_each_typed(const std::string& domain, const Intent& intent, const Ontology& ontology,
                    const auto& read) {
  for (std::size_t place = 0; place < intent.slots.size(); ++place) {
    const Slot& slot = intent.slots[place];
    const SlotSpec* spec = find_slot(ontology, domain, intent.name, slot.name);
    if (spec == nullptr || spec->rule.types.empty()) {
      continue;
    }
    if (const Utterance words(slot.raw.value_or(slot.value)); words.size() > 0) {
      read(place, spec->rule.types, words, ValueReader::of(ontology.language).numbers(words),
           TokenSpan{0, words.size() - 1});
    }
  }
}

/// Gives each resolved slot of `frame` that `ontology` lacks its type there.
void add_predicted_types(const Frame& frame, Ontology& ontology) {
  for_each_slot(frame, [&](const Domain& domain, const Intent& intent, const Slot& slot) {
    if (slot.resolved && has_type(ontology.language, slot.resolved->type)) {
      auto& slots =
          find_or_add(find_or_add(ontology.domains, domain.name).intents, intent.name).slots;
      std::vector<TypeRule>& types = find_or_add(slots, slot.name).rule.types;
      if (std::ranges::count(types, slot.resolved->type,
                             [](const TypeRule& own) { return read_as(own.type); }) == 0) {
        types.push_back({slot.resolved->type});
      }
    }
  });
}

bool has_value_of(const Slot& slot, const Intent& other) {
  return std::ranges::any_of(other.slots, [&](const Slot& own) {
    return own.name == slot.name && squeeze(own.value) == squeeze(slot.value);
  });
}

void take_words(const std::string& domain, const Intent& gold, const Ontology& ontology,
                const Now& now, std::set<const Slot*>& taken, Intent& predicted) {
  const auto wanted = resolve_slots(domain, gold, ontology, now);
  const auto offered = resolve_slots(domain, predicted, ontology, now);
  for (auto own = offered.begin(); Slot& slot : predicted.slots) {
    for (auto meant = wanted.begin(); const Slot& other : gold.slots) {
      if (*own && *meant && other.name == slot.name && is_same_value(**own, **meant) &&
          !has_value_of(slot, gold) && !has_value_of(other, predicted) &&
          taken.insert(&other).second) {
        slot.value = other.value;
      }
      ++meant;
    }
    ++own;
  }
}

}  // namespace

std::vector<std::optional<Resolved>> resolve_slots(const std::string& domain, const Intent& intent,
                                                   const Ontology& ontology, const Now& now) {
  SharedDay day;
  for_each_typed(domain, intent, ontology, [&](std::size_t /*place*/, const auto&... words) {
    ValueReader::of(ontology.language).add_day(words..., day);
  });
  std::vector<std::optional<Resolved>> all(intent.slots.size());
  for_each_typed(domain, intent, ontology, [&](std::size_t place, const auto&... words) {
    all[place] = ValueReader::of(ontology.language).resolve(words..., now, day);
  });
  return all;
}

Predictions with_gold_words(const std::vector<Record>& gold, Predictions predictions,
                            const Ontology& ontology) {
  Ontology typed{.domains = ontology.domains, .language = ontology.language};
  for (const Prediction& prediction : predictions) {
    add_predicted_types(prediction.frame.value_or(Frame()), typed);
  }
  const Now clock = Now::from_clock();
  for (auto row = gold.begin(); Prediction& prediction : predictions) {
    const Record& record = *row++;
    if (!prediction.frame || record.flat || same_meaning(record.frame, *prediction.frame)) {
      continue;
    }
    const Now now = Now::read(now_of(record).value_or("")).value_or(clock);
    std::set<const Slot*> taken;
    for_each_intent(*prediction.frame, [&](const Domain& domain, Intent& intent) {
      for_each_intent(record.frame, [&](const Domain& gold_domain, const Intent& gold_intent) {
        if (gold_domain.name == domain.name && gold_intent.name == intent.name) {
          take_words(domain.name, gold_intent, typed, now, taken, intent);
        }
      });
    });
  }
  return predictions;
}

}  // namespace espalier

#include "corpus/induce.h"

#include <map>
#include <set>

#include "corpus/locate.h"
#include "grammar/each_slot.h"
#include "grammar/enforceable.h"
#include "io/limits.h"
#include "io/strings.h"
#include "ontology/narrow.h"
#include "ontology/summary.h"
#include "ontology/value_types.h"

namespace espalier {
namespace {

/// How the data fills one slot name of one domain. Values and words are held folded.
class Usage {
 public:
  void note(const std::string& intent, const Slot& slot, bool implied) {
    const std::string value = fold(slot.value);
    const std::string words = slot.raw ? fold(*slot.raw) : value;
    if (value.empty() || words.empty()) {
      return;
    }
    spellings_.try_emplace(value, slot.value);
    if (words == value && implied) {
      implied_.insert(value);
    }
    // Words can mean only one value: their own if they ever do, else the first seen.
    std::map<std::string, std::string>& meanings = meanings_[intent];
    meanings[value] = value;
    meanings.try_emplace(words, value);
    spellings_.try_emplace(words, slot.raw.value_or(slot.value));
  }

  std::vector<ListEntry> implied() const {
    std::vector<ListEntry> entries;
    entries.reserve(implied_.size());
    for (const std::string& value : implied_) {
      entries.push_back({spellings_.at(value)});
    }
    return entries;
  }

  /// These are an intent's own, since "up" may close a window and raise the volume.
  std::vector<ListEntry> synonyms(const std::string& intent) const {
    std::map<std::string, std::vector<std::string>> by_value;
    if (const auto meanings = meanings_.find(intent); meanings != meanings_.end()) {
      for (const auto& [words, value] : meanings->second) {
        if (words != value && !implied_.contains(words)) {
          by_value[value].push_back(spellings_.at(words));
        }
      }
    }
    std::vector<ListEntry> entries;
    entries.reserve(by_value.size());
    for (auto& [value, others] : by_value) {
      entries.push_back({spellings_.at(value), std::move(others)});
    }
    return entries;
  }

 private:
  /// Each text as it was first written.
  std::map<std::string, std::string> spellings_;
  std::set<std::string> implied_;
  /// For each intent, the value that some words stand for.
  std::map<std::string, std::map<std::string, std::string>> meanings_;
};

using Usages = std::map<std::pair<std::string, std::string>, Usage>;

void learn(const Record& record, Ontology& ontology, Usages& usages) {
  const Utterance utterance(record.input);
  const bool trust_offsets = has_offsets(record.frame);
  const auto learn_intent = [&](const Domain& domain, const Intent& intent, bool is_child) {
    std::vector<IntentSpec>& known = find_or_add(ontology.domains, domain.name).intents;
    const IntentSpec* before = find_named(known, intent.name);
    const bool group = is_child && (before == nullptr || before->group);
    IntentSpec& spec = find_or_add(known, intent.name);
    spec.group = group;
    for (const Slot& slot : intent.slots) {
      SlotSpec& slot_spec = find_or_add(spec.slots, slot.name);
      slot_spec.repeated |= std::ranges::count(intent.slots, slot.name, &Slot::name) > 1;
      if (slot.child) {
        add_if_new(slot_spec.rule.children, slot.child->name);
      }
      if (slot.resolved && has_type(ontology.language, slot.resolved->type) &&
          std::ranges::count(slot_spec.rule.types, TypeRule{slot.resolved->type}) == 0) {
        slot_spec.rule.types.push_back({slot.resolved->type});
      }
      Usage& usage = usages[{domain.name, slot.name}];
      // What one row's own list holds is no part of the ontology.
      if (find_named(record.lists, slot.name) == nullptr) {
        const bool implied =
            !slot.offsets &&
            (trust_offsets || whole_occurrences(utterance, fold(slot.value)).empty());
        usage.note(intent.name, slot, implied);
      }
    }
  };
  for_each_request(record.frame, [&](const Domain& domain, const Intent& request) {
    for_each_in_tree(request, [&](const Intent& intent, const Intent* parent) {
      learn_intent(domain, intent, parent != nullptr);
    });
  });
}

/// Which intent a flat record's slot is under is a guess, so none of them is denied it.
void share_slots(const Record& record, Ontology& ontology) {
  for (const Domain& domain : record.frame.domains) {
    for (const Intent& taker : domain.intents) {
      IntentSpec& spec =
          find_or_add(find_or_add(ontology.domains, domain.name).intents, taker.name);
      for (const Intent& giver : domain.intents) {
        for (const Slot& slot : giver.slots) {
          find_or_add(spec.slots, slot.name);
        }
      }
    }
  }
}

/// Gives `rule` the list, unless it is empty. The ontology gets it too, unless it has it already.
void attach(ValueList list, ValueRule& rule, Ontology& ontology) {
  if (!list.entries.empty()) {
    rule.lists.push_back(adopt_list(std::move(list), ontology));
  }
}

}  // namespace

Ontology induce(const std::vector<Record>& records, const Entities& entities) {
  Ontology ontology{.language = entities.language};
  Usages usages;
  for (const Record& record : records) {
    learn(record, ontology, usages);
    if (record.flat) {
      share_slots(record, ontology);
    }
    if (count_items(ontology) > Limits::ontology_items) {
      throw OntologyError(record.place + ": with this row, " + too_many_items());
    }
  }
  if (ontology.domains.empty() && entities.templates.domains.empty()) {
    throw Error("no row has an intent, so there is no ontology to induce");
  }
  for (DomainSpec& domain : ontology.domains) {
    for (IntentSpec& intent : domain.intents) {
      if (const auto declared = entities.declared_slots.find(intent.name);
          declared != entities.declared_slots.end() && domain.name == only_domain) {
        for (const SlotSpec& slot : declared->second) {
          find_or_add(intent.slots, slot.name);
        }
      }
      for (SlotSpec& slot : intent.slots) {
        if (entities.name_for(domain.name, intent.name, slot.name) != nullptr) {
          entities.apply(intent.name, slot, ontology);
          continue;
        }
        const Usage& usage = usages.at({domain.name, slot.name});
        slot.rule.span = true;
        attach({join({domain.name, slot.name}, "."), usage.implied()}, slot.rule, ontology);
        attach({join({domain.name, intent.name, slot.name}, "."), usage.synonyms(intent.name)},
               slot.rule, ontology);
      }
    }
  }
  if (!entities.templates.domains.empty()) {
    ontology = grow(entities.templates, ontology);
  }
  check_enforceable(ontology);
  return ontology;
}

}  // namespace espalier

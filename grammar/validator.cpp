#include "grammar/validator.h"

#include <algorithm>
#include <format>

#include "grammar/enforceable.h"
#include "ontology/names.h"
#include "text/unicode.h"

namespace espalier {
namespace {

std::optional<Violation> check_offsets(const Slot& slot, std::string_view input) {
  if (!slot.offsets) {
    return std::nullopt;
  }
  const std::string place = std::format("slot {}: offsets {} to {}", quote(slot.name),
                                        slot.offsets->start, slot.offsets->end);
  const auto there = slice(input, *slot.offsets);
  if (!there) {
    return Violation{"offsets_out_of_range",
                     std::format("{} are not within the input's {} characters", place,
                                 count_code_points(input))};
  }
  if (const std::string& said = slot.raw ? *slot.raw : slot.value; *there != said) {
    return Violation{"offsets_mismatch",
                     std::format("{} hold {}, not {}", place, quote(*there), quote(said))};
  }
  return std::nullopt;
}

void check_counts(const Intent& intent, const IntentSpec& spec, std::vector<Violation>& found) {
  for (const SlotSpec& slot : spec.slots) {
    const auto given = std::ranges::count(intent.slots, slot.name, &Slot::name);
    const auto where = [&] {
      return std::format("slot {} of {}", quote(slot.name), quote(spec.name));
    };
    if (given > 1 && !slot.repeated) {
      found.push_back(
          {"repeated_slot", std::format("{} takes one value, but has {}", where(), given)});
    }
    if (given == 0 && slot.required && std::ranges::count(intent.missing, slot.name) == 0) {
      found.push_back(
          {"required_slot", where() + " is required, but neither given nor listed as missing"});
    }
  }
  for (const std::string& name : intent.missing) {
    const SlotSpec* slot = find_named(spec.slots, name);
    if (slot == nullptr || !slot->required || find_named(intent.slots, name) != nullptr ||
        std::ranges::count(intent.missing, name) > 1) {
      found.push_back(
          {"wrongly_missing",
           std::format(
               "{} is listed as missing, but twice, or is not an absent required slot of {}",
               quote(name), quote(spec.name))});
    }
  }
}

/// Whether a slot before `slot` is the same mention: the same span, or the same unsaid value.
bool is_duplicate(const Slot& slot, const Intent& intent, const Utterance* input) {
  return std::any_of(intent.slots.data(), &slot, [&](const Slot& earlier) {
    if (earlier.name != slot.name || earlier.offsets != slot.offsets) {
      return false;
    }
    return slot.offsets || (input != nullptr && earlier == slot &&
                            input->occurrences(fold(slot.raw.value_or(slot.value))).empty());
  });
}

}  // namespace

Validator::Validator(Ontology ontology) : ontology_(std::move(ontology)) {
  check_enforceable(ontology_);
  for (const ValueList& list : ontology_.lists) {
    TextMap<std::string>& forms = lists_[list.name];
    for (const ListEntry& entry : list.entries) {
      forms.emplace(fold(entry.value), entry.value);
      for (const std::string& synonym : entry.synonyms) {
        forms.emplace(fold(synonym), entry.value);
      }
    }
  }
  for (const DomainSpec& domain : ontology_.domains) {
    for (const IntentSpec& intent : domain.intents) {
      for (const SlotSpec& slot : intent.slots) {
        for (const std::string& source : slot.rule.patterns) {
          patterns_.try_emplace(source, source);
        }
      }
    }
  }
}

std::vector<Violation> Validator::check(const Frame& frame,
                                        std::optional<std::string_view> input) const {
  const auto utterance = input ? std::make_optional<Utterance>(std::string(*input)) : std::nullopt;
  Violations found;
  for (const Domain& domain : frame.domains) {
    const DomainSpec* spec = find_named(ontology_.domains, domain.name);
    if (spec == nullptr) {
      found.push_back({"unknown_domain", "there is no domain " + quote(domain.name) +
                                             suggestion(domain.name, names_of(ontology_.domains))});
      continue;
    }
    if (domain.intents.empty()) {
      found.push_back({"empty_domain", std::format("domain {} has no intent", quote(domain.name))});
    }
    for (const Intent& intent : domain.intents) {
      if (const IntentSpec* intent_spec = find_named(spec->intents, intent.name)) {
        check_intent(intent, *intent_spec, utterance ? &*utterance : nullptr, found);
      } else {
        found.push_back(unknown_intent(intent.name, *spec));
      }
    }
  }
  return found;
}

Violation Validator::unknown_intent(const std::string& name, const DomainSpec& domain) const {
  const auto owner = std::ranges::find_if(ontology_.domains, [&](const DomainSpec& other) {
    return find_named(other.intents, name) != nullptr;
  });
  const std::string hint = owner == ontology_.domains.end()
                               ? suggestion(name, names_of(domain.intents))
                               : "; it belongs to " + quote(owner->name);
  return {"unknown_intent",
          std::format("domain {} has no intent {}{}", quote(domain.name), quote(name), hint)};
}

void Validator::check_intent(const Intent& intent, const IntentSpec& spec, const Utterance* input,
                             Violations& found) const {
  for (const Slot& slot : intent.slots) {
    const SlotSpec* slot_spec = find_named(spec.slots, slot.name);
    if (slot_spec == nullptr) {
      found.push_back({"unknown_slot",
                       std::format("intent {} has no slot {}{}", quote(spec.name), quote(slot.name),
                                   suggestion(slot.name, names_of(spec.slots)))});
    } else if (auto misplaced =
                   input == nullptr ? std::nullopt : check_offsets(slot, input->text())) {
      found.push_back(std::move(*misplaced));
    } else if (auto refused = check_value(slot, slot_spec->rule, input)) {
      found.push_back(std::move(*refused));
    } else if (slot_spec->repeated && is_duplicate(slot, intent, input)) {
      found.push_back({"duplicate_slot", std::format("slot {} has one mention of {} twice",
                                                     quote(slot.name), quote(slot.value))});
    }
  }
  check_counts(intent, spec, found);
}

const std::string* Validator::listed_as(const ValueRule& rule, std::string_view folded) const {
  for (const std::string& name : rule.lists) {
    const TextMap<std::string>& forms = lists_.at(name);
    if (const auto form = forms.find(folded); form != forms.end()) {
      return &form->second;
    }
  }
  return nullptr;
}

std::optional<Violation> Validator::check_value(const Slot& slot, const ValueRule& rule,
                                                const Utterance* input) const {
  const std::string value = fold(slot.value);
  const std::string words = slot.raw ? fold(*slot.raw) : value;
  const bool said =
      input == nullptr || slot.offsets || input->folded().find(words) != std::string::npos;
  const bool verbatim = words == value || (slot.raw && nfkc(*slot.raw) == slot.value);
  const std::string* canonical = listed_as(rule, words);
  const bool listed = canonical != nullptr && fold(*canonical) == value;
  const bool copyable =
      rule.span || std::ranges::any_of(rule.patterns, [&](const std::string& source) {
        return patterns_.at(source).matches(words);
      });

  const auto violation = [&](const char* code, const std::string& cause) {
    return Violation{code,
                     std::format("slot {}: {} {}", quote(slot.name), quote(slot.value), cause)};
  };
  if (words.empty()) {
    return violation("blank_value", "is blank");
  }
  // Words that a list takes mean its entry, even where a span would take them too.
  if (canonical != nullptr ? listed && (said || !slot.raw) : copyable && verbatim && said) {
    return std::nullopt;
  }
  if (slot.raw && !said) {
    return violation("value_not_said", "comes from " + quote(*slot.raw) + ", which was not said");
  }
  if (canonical != nullptr) {
    return violation("value_not_canonical", "should be the list's value " + quote(*canonical));
  }
  if (!verbatim) {
    return violation("value_not_allowed", "is not what " + quote(slot.raw.value_or("")) + " means");
  }
  std::vector<std::string> values;
  for (const std::string& name : rule.lists) {
    std::ranges::transform(find_named(ontology_.lists, name)->entries, std::back_inserter(values),
                           &ListEntry::value);
  }
  const std::string hint = suggestion(slot.value, values);
  return copyable
             ? violation("value_not_said", "was neither said nor listed" + hint)
             : violation("value_not_allowed", "is in none of the slot's lists and patterns" + hint);
}

}  // namespace espalier

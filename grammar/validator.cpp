#include "grammar/validator.h"

#include <fmt/format.h>
#include <algorithm>

#include "grammar/each_slot.h"
#include "grammar/tree_path.h"
#include "io/limits.h"
#include "io/quoting.h"
#include "io/suggestions.h"
#include "io/unicode.h"

namespace espalier {
namespace {

Ontology checked(Ontology ontology, EmptyLists empty_lists) {
  check_enforceable(ontology, empty_lists);
  return ontology;
}

std::optional<Violation> check_offsets(const Slot& slot, const Utterance* utterance) {
  if (!slot.offsets) {
    return std::nullopt;
  }
  const auto place = [name = &slot.name, offsets = *slot.offsets] {
    return fmt::format("slot {}: offsets {} to {}", quote(*name), offsets.start, offsets.end);
  };
  if (slot.offsets->start > slot.offsets->end) {
    return Violation{"offsets_out_of_range", place() + " run backwards"};
  }
  if (utterance == nullptr) {
    return std::nullopt;
  }
  const std::string& input = utterance->text();
  const auto there = slice(input, *slot.offsets);
  if (!there) {
    return Violation{"offsets_out_of_range",
                     fmt::format("{} are not within the input's {} characters", place(),
                                 count_code_points(input))};
  }
  if (const std::string& said = slot.raw ? *slot.raw : slot.value; *there != said) {
    return Violation{"offsets_mismatch",
                     fmt::format("{} hold {}, not {}", place(), quote(*there), quote(said))};
  }
  return std::nullopt;
}

bool is_rightly_missing(const std::string& name, const Intent& intent, const IntentSpec& spec) {
  const SlotSpec* slot = find_named(spec.slots, name);
  return slot != nullptr && slot->required && find_named(intent.slots, name) == nullptr &&
         std::ranges::count(intent.missing, name) == 1;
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

/// The day that the slots of `intent` name, on which its times of day fall.
SharedDay day_of(const Intent& intent, const IntentSpec& spec, const Utterance* input,
                 const ValueChecker& values) {
  SharedDay day;
  const auto is_time = [](const Slot& slot) {
    return slot.resolved && slot.resolved->type == ValueType::time;
  };
  if (intent.slots.size() > 1 && std::ranges::any_of(intent.slots, is_time)) {
    for (const Slot& slot : intent.slots) {
      if (const SlotSpec* own = find_named(spec.slots, slot.name);
          own != nullptr && !own->rule.types.empty()) {
        values.add_day(slot, values.rule_of(*own), input,
                       slot.offsets && !check_offsets(slot, input), day);
      }
    }
  }
  return day;
}

/// Of `slot`, whose value is sound by itself, within the child of `holder`.
std::optional<Violation> check_within(const Slot& slot, const Slot& holder, bool must_be_said) {
  const auto words_of = [](const Slot& each) {
    return squeeze(fold(each.raw.value_or(each.value)));
  };
  const bool is_within =
      slot.offsets && holder.offsets
          ? holder.offsets->start <= slot.offsets->start && slot.offsets->end <= holder.offsets->end
          : !must_be_said || words_of(holder).find(words_of(slot)) != std::string::npos;
  if (is_within) {
    return std::nullopt;
  }
  return Violation{"outside_parent",
                   fmt::format("slot {}: {} is not within the words of slot {}", quote(slot.name),
                               quote(slot.raw.value_or(slot.value)), quote(holder.name))};
}

}  // namespace

/// The violations so far, and the node that is being checked.
class Validator::Findings {
 public:
  std::vector<Violation> all;

  /// Calls `check` on each of `children`, which stand under `key` in the current node.
  void within(const char* key, const auto& children, const auto& check) {
    path_.push(key);
    for (const auto& child : children) {
      path_.advance();
      check(child);
    }
    path_.pop();
  }

  /// Calls `check` on the object under `key` in the current node.
  void within(const char* key, const auto& check) {
    path_.push(key);
    check();
    path_.pop();
  }

  /// Of the current node, or with `key` such as ".slots", of that part of it.
  void add(Violation violation, const char* key = "") {
    violation.path = path_.print() + key;
    all.push_back(std::move(violation));
  }

  /// Of a `name` that none of `specs` has. Returns the one that was probably meant, or null.
  template <typename Spec>
  const Spec* add_unknown(const char* code, const std::string& cause, const std::string& name,
                          const std::vector<Spec>& specs) {
    add(perhaps_a_slip(code, cause, name, names_of(specs)));
    const std::optional<std::string>& meant = all.back().meant;
    return meant ? find_named(specs, *meant) : nullptr;
  }

 private:
  TreePath path_;
};

std::string too_deep() {
  return fmt::format("a tree is deeper than the limit of {} intents", Limits::tree_depth);
}

void check_size(const Frame& frame) {
  // A domain without an intent counts as one.
  if (const std::size_t count = std::max(frame.intent_count(), frame.domains.size());
      count > Limits::intents_per_frame) {
    throw InputError("too_many_intents", fmt::format("the frame has {} intents; the limit is {}",
                                                     count, Limits::intents_per_frame));
  }
  std::size_t values = 0;
  for_each_request(frame, [](const Domain& /*domain*/, const Intent& intent) {
    if (depth_of(intent) > Limits::tree_depth) {
      throw InputError("too_deep", too_deep());
    }
  });
  for_each_intent(frame, [&](const Domain& /*domain*/, const Intent& intent) {
    if (intent.missing.size() > Limits::slots_per_intent) {
      throw InputError("too_many_values",
                       fmt::format("an intent misses {} slots; the limit is {}",
                                   intent.missing.size(), Limits::slots_per_intent));
    }
    values += intent.slots.size();
  });
  if (values > Limits::values_per_frame) {
    throw InputError("too_many_values", fmt::format("the frame has {} values; the limit is {}",
                                                    values, Limits::values_per_frame));
  }
}

Validator::Validator(Ontology ontology, EmptyLists empty_lists, const Ontology& model)
    : ontology_(std::make_shared<Ontology>(checked(std::move(ontology), empty_lists))),
      names_(std::make_shared<OptionNames>(*ontology_, model)),
      values_(ontology_) {}

Validator Validator::with(const RequestOptions& request, ListEffect effect) const {
  names_->check_filters(request.only);
  names_->check_lists(request.lists);
  Validator changed = *this;
  changed.only_ = request.only;
  changed.values_ = values_.with(
      request.lists, effect, request.now ? std::optional(Now::parse(*request.now)) : std::nullopt);
  return changed;
}

std::optional<Violation> Validator::check_allowed(const std::string& domain,
                                                  const std::string& intent) const {
  if (only_.empty() || is_named_by(only_, domain, intent)) {
    return std::nullopt;
  }
  return Violation{"intent_not_allowed",
                   fmt::format("the record's own `only` rules out intent {} of {}", quote(intent),
                               quote(domain))};
}

std::vector<Violation> Validator::check(const Frame& frame,
                                        std::optional<std::string_view> input) const {
  try {
    check_size(frame);
    check_length(input.value_or(""));
  } catch (const InputError& past_limit) {
    return {{past_limit.code(), past_limit.what()}};
  }
  const auto utterance = input ? std::make_optional<Utterance>(std::string(*input)) : std::nullopt;
  Findings found;
  found.within("semantics", frame.domains, [&](const Domain& domain) {
    check_domain(domain, utterance ? &*utterance : nullptr, found);
  });
  return std::move(found.all);
}

void Validator::check_domain(const Domain& domain, const Utterance* input, Findings& found) const {
  const DomainSpec* spec = find_named(ontology_->domains, domain.name);
  if (spec == nullptr) {
    spec = found.add_unknown("unknown_domain", "there is no domain " + quote(domain.name),
                             domain.name, ontology_->domains);
  }
  if (domain.intents.empty()) {
    found.add({"empty_domain", fmt::format("domain {} has no intent", quote(domain.name))},
              ".intents");
  }
  found.within("intents", domain.intents, [&](const Intent& intent) {
    const IntentSpec* intent_spec = find_intent(intent.name, spec, found);
    if (intent_spec != nullptr && intent_spec->group) {
      found.add({"group_as_request", fmt::format("{} is a group, which only a slot can hold",
                                                 quote(intent_spec->name))});
    } else if (spec != nullptr && intent_spec != nullptr) {
      if (std::optional<Violation> ruled_out = check_allowed(spec->name, intent_spec->name)) {
        found.add(*std::move(ruled_out));
      }
    }
    check_slots(intent, {spec, intent_spec, input}, found);
  });
}

/// The intent called `name`, or else the one probably meant, or null. `domain` is null if unknown.
const IntentSpec* Validator::find_intent(const std::string& name, const DomainSpec* domain,
                                         Findings& found) const {
  if (const IntentSpec* own = domain == nullptr ? nullptr : find_named(domain->intents, name)) {
    return own;
  }
  const std::string cause = domain == nullptr ? "there is no intent " + quote(name)
                                              : fmt::format("domain {} has no intent {}",
                                                            quote(domain->name), quote(name));
  for (const DomainSpec& other : ontology_->domains) {
    if (const IntentSpec* foreign = find_named(other.intents, name)) {
      if (domain != nullptr) {
        found.add({"unknown_intent", cause + "; it belongs to " + quote(other.name)});
      }
      return foreign;
    }
  }
  if (domain == nullptr) {
    found.add({"unknown_intent", cause});
    return nullptr;
  }
  return found.add_unknown("unknown_intent", cause, name, domain->intents);
}

void Validator::check_child(const Slot& slot, const ValueRule* rule, const Place& place,
                            Findings& found) const {
  found.within("child", [&] {
    const IntentSpec* spec = find_intent(slot.child->name, place.domain, found);
    if (rule != nullptr && spec != nullptr && std::ranges::count(rule->children, spec->name) == 0) {
      found.add({"child_not_allowed",
                 fmt::format("slot {} cannot hold {}", quote(slot.name), quote(spec->name))});
    }
    check_slots(*slot.child, {place.domain, spec, place.input, &slot}, found);
  });
}

/// Without the intent's spec, only offsets can be checked.
void Validator::check_slots(const Intent& intent, const Place& place, Findings& found) const {
  const IntentSpec* spec = place.spec;
  const Utterance* input = place.input;
  const SharedDay day = spec == nullptr ? SharedDay() : day_of(intent, *spec, input, values_);
  std::vector<const SlotSpec*> given;
  found.within("slots", intent.slots, [&](const Slot& slot) {
    const SlotSpec* slot_spec = spec == nullptr ? nullptr : find_named(spec->slots, slot.name);
    if (spec != nullptr && slot_spec == nullptr) {
      const std::string cause =
          fmt::format("intent {} has no slot {}", quote(spec->name), quote(slot.name));
      slot_spec = found.add_unknown("unknown_slot", cause, slot.name, spec->slots);
    }
    const auto misplaced = check_offsets(slot, input);
    if (misplaced) {
      found.add(*misplaced);
    }
    if (slot_spec == nullptr) {
      if (slot.child) {
        check_child(slot, nullptr, place, found);
      }
      return;
    }
    const ValueRule rule = values_.rule_of(*slot_spec);
    std::optional<Violation> refused =
        values_.check(slot, rule, input, slot.offsets && !misplaced, day);
    if (!refused && !misplaced && place.holder != nullptr) {
      // A list's value may be implied, or have been said in other words.
      const bool is_listed = !slot.raw && !values_.entries_for(slot.value, rule).values.empty();
      refused = check_within(slot, *place.holder, !is_listed);
    }
    if (refused) {
      found.add(std::move(*refused));
    }
    if (slot.child) {
      check_child(slot, &rule, place, found);
    }
    if (!slot_spec->repeated && std::ranges::count(given, slot_spec) > 0) {
      found.add({"repeated_slot", fmt::format("slot {} of {} takes only one value",
                                              quote(slot_spec->name), quote(spec->name))});
    } else if (slot_spec->repeated && is_duplicate(slot, intent, input)) {
      found.add({"duplicate_slot", fmt::format("slot {} has one mention of {} twice",
                                               quote(slot.name), quote(slot.value))});
    }
    given.push_back(slot_spec);
  });
  if (spec == nullptr) {
    return;
  }
  for (const SlotSpec& slot : spec->slots) {
    if (slot.required && std::ranges::count(given, &slot) == 0 &&
        std::ranges::count(intent.missing, slot.name) == 0) {
      found.add({"required_slot",
                 fmt::format("slot {} of {} is required, but neither given nor listed as missing",
                             quote(slot.name), quote(spec->name))},
                ".slots");
    }
  }
  found.within("missing", intent.missing, [&](const std::string& name) {
    if (!is_rightly_missing(name, intent, *spec)) {
      found.add({"wrongly_missing",
                 fmt::format(
                     "{} is listed as missing, but twice, or is not an absent required slot of {}",
                     quote(name), quote(spec->name))});
    }
  });
}

}  // namespace espalier

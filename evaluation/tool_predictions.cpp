#include "evaluation/predictions.h"

#include <set>

#include "evaluation/accuracy.h"
#include "evaluation/alike_values.h"
#include "grammar/each_slot.h"
#include "grammar/export/tool_names.h"
#include "io/unicode.h"
#include "ontology/narrow.h"
#include "ontology/value_types.h"
#include "records/row_request.h"
#include "records/tool_calls.h"
#include "values/resolved.h"

namespace espalier {
namespace {

bool is_argument_for(const Json& value, const Resolved& meant) {
  Resolved given = meant;
  if (meant.type == ValueType::time && value.is_string() && is_told_by_its_start(meant)) {
    given.time.start = value;
  } else if (meant.type == ValueType::digits && value.is_string()) {
    given.digits = value;
  } else if (meant.type != ValueType::time && meant.type != ValueType::digits &&
             value.is_number()) {
    given.value = value.get<double>() * (meant.relation == Relation::before ? -1 : 1);
  } else {
    return false;
  }
  return is_same_value(given, meant);
}

/// Whether `given` is no array where `slot` has one value, and no words where it has only types.
bool fits(const Json& given, const SlotSpec& slot, const std::string& language) {
  if (given.is_array()) {
    return slot.repeated &&
           std::ranges::all_of(given, [&](const Json& each) { return fits(each, slot, language); });
  }
  const ValueRule& rule = slot.rule;
  if (given.is_object() && !rule.children.empty()) {
    return true;
  }
  return given.is_null() || rule.span || !rule.lists.empty() || !rule.patterns.empty() ||
         type_of_argument(given, rule.types) != nullptr ||
         are_words_for_a_time(given, rule.types, language);
}

class CallReader {
 public:
  CallReader(const Record& gold, const PredictionContext& context)
      : gold_(gold), context_(context) {}

  void add(const ToolCall& call, Frame& frame) {
    frame.append(intent_of(call.name).domain, intent_for(call));
  }

 private:
  Intent intent_for(const ToolCall& call) {
    const IntentName name = intent_of(call.name);
    Intent intent{name.intent};
    for (const auto& [argument, given] : call.arguments.items()) {
      const SlotSpec* spec =
          find_slot(context_.ontology, name.domain, name.intent, slot_of(argument, name));
      if (spec != nullptr && !fits(given, *spec, context_.ontology.language)) {
        refuse_record("the argument has the wrong shape");
      }
      for (const Json& value : given.is_array() ? given : Json::array({given})) {
        if (value.is_object() && spec != nullptr && !spec->rule.children.empty()) {
          intent.slots.push_back(holder_of(child_for(value, *spec, name.domain), spec->name));
        } else if (!value.is_null()) {
          intent.slots.push_back(slot_for(name, slot_of(argument, name), value));
        }
      }
    }
    return intent;
  }

  /// Gold rows alone do not show whether a slot has other children, so a call is known by its name.
  Intent child_for(const Json& value, const SlotSpec& spec, const std::string& domain) {
    const bool is_call = has(value, "arguments") && has(value, "name");
    if (is_call) {
      return intent_for(read_tool_call(value));
    }
    return intent_for(read_child_call(value, spec.rule, domain));
  }

  /// A call does not have the words that hold a child, so they are the gold's if the child is.
  Slot holder_of(Intent child, const std::string& slot) {
    Slot holder{.name = slot, .value = child.name, .child = std::move(child)};
    bool found = false;
    for_each_slot(gold_.frame, [&](const Domain&, const Intent&, const Slot& gold) {
      if (!found && gold.name == slot && gold.child &&
          same_meaning({{{"", {*gold.child}}}}, {{{"", {*holder.child}}}}) &&
          claimed_.insert(&gold).second) {
        holder = gold;
        found = true;
      }
    });
    return holder;
  }

  /// A hashed name can be undone only by trying the names that are known.
  IntentName intent_of(const std::string& function) const {
    if (const auto called = find_function(context_.ontology, function)) {
      return {called->domain.name, called->intent.name};
    }
    return plain_intent_of(function).value_or(IntentName{"", function});
  }

  std::string slot_of(const std::string& argument, const IntentName& name) const {
    const DomainSpec* domain = find_named(context_.ontology.domains, name.domain);
    const IntentSpec* intent =
        domain == nullptr ? nullptr : find_named(domain->intents, name.intent);
    const SlotSpec* slot = intent == nullptr ? nullptr : find_argument(*intent, argument);
    return slot != nullptr ? slot->name : plain_slot_of(argument).value_or(argument);
  }

  /// Whether `value` is what a type makes of the words of `gold`, which is a slot of `intent`.
  bool resolves_to(const Domain& domain, const Intent& intent, const Slot& gold,
                   const SlotSpec* spec, const Json& value) const {
    if (gold.resolved) {
      return is_argument_for(value, *gold.resolved);
    }
    const std::optional<std::string> now = now_of(gold_) ? now_of(gold_) : context_.now;
    return spec != nullptr && std::ranges::any_of(spec->rule.types, [&](const TypeRule& rule) {
             if (type_of_argument(value, {rule}) == nullptr ||
                 !has_type(context_.ontology.language, rule.type)) {
               return false;
             }
             // Its other slots may name the day.
             Ontology own{.domains = {{.name = domain.name}},
                          .language = context_.ontology.language};
             IntentSpec& typed = find_or_add(own.domains.front().intents, intent.name);
             for (const Slot& slot : intent.slots) {
               const SlotSpec* other =
                   find_slot(context_.ontology, domain.name, intent.name, slot.name);
               if (slot.name == gold.name ||
                   (other != nullptr &&
                    std::ranges::count(other->rule.types, rule.type, &TypeRule::type) > 0)) {
                 find_or_add(typed.slots, slot.name).rule.types = {rule};
               }
             }
             const auto meant = resolve_slots(
                 domain.name, intent, own,
                 now ? Now::parse(*now) : Now::from_clock())[&gold - intent.slots.data()];
             return meant && is_argument_for(value, *meant);
           });
  }

  Slot slot_for(const IntentName& name, const std::string& slot, const Json& value) {
    const SlotSpec* spec = find_slot(context_.ontology, name.domain, name.intent, slot);
    const std::string text = value.is_string() ? value.get<std::string>() : print_json(value);
    const Slot* same = nullptr;
    std::pair<bool, bool> best;
    for_each_slot(gold_.frame, [&](const Domain& domain, const Intent& intent, const Slot& gold) {
      // Two calls may share a slot, and flat gold does not say whose a slot is.
      const std::pair fit(intent.name == name.intent, !claimed_.contains(&gold));
      if (gold.name == slot && (same == nullptr || fit > best) &&
          (squeeze(gold.value) == squeeze(text) ||
           resolves_to(domain, intent, gold, spec, value))) {
        same = &gold;
        best = fit;
      }
    });
    claimed_.insert(same);
    Slot given = same != nullptr ? *same : Slot{slot, text};
    given.child = {};
    return given;
  }

  const Record& gold_;
  const PredictionContext& context_;
  std::set<const Slot*> claimed_;
};

}  // namespace

Prediction read_tool_prediction(const Json& row, const Record& gold,
                                const PredictionContext& context) {
  Frame frame;
  bool malformed = false;
  CallReader reader(gold, context);
  const auto attempt = [&](const auto& step) {
    try {
      step();
    } catch (const InputError&) {
      malformed = true;
    }
  };
  attempt([&] {
    for (const Json* call : tool_calls_in(row)) {
      attempt([&] { reader.add(read_tool_call(*call), frame); });
    }
  });
  return {.frame = std::move(frame), .malformed = malformed};
}

}  // namespace espalier

#include "decoder/labels/label_set.h"

#include <fmt/format.h>
#include <algorithm>
#include <ranges>
#include <set>

#include "io/quoting.h"

// An OntologyGraph's items are the inventory's intents, and then its slots.
namespace espalier {
namespace {

Meaning meaning_of(const Label& label, const Inventory& inventory) {
  const auto intents = static_cast<int>(inventory.intents().size());
  Meaning meaning;
  if (label.intent) {
    if (*label.intent < 0 || *label.intent >= intents) {
      throw Error(fmt::format("item {} is not an intent", *label.intent));
    }
    meaning.intent = IntentId{*label.intent};
  }
  if (label.slot) {
    if (*label.slot < intents || *label.slot - intents >= std::ssize(inventory.slots())) {
      throw Error(fmt::format("item {} is not a slot", *label.slot));
    }
    meaning.slot = SlotId{*label.slot - intents};
  }
  if (label.value) {
    const auto found = std::ranges::find(inventory.values(), *label.value);
    if (found == inventory.values().end()) {
      throw Error(fmt::format("training never implied the value {}", quote(*label.value)));
    }
    meaning.value = ValueId{static_cast<int>(found - inventory.values().begin())};
  }
  if (label.intent && label.slot &&
      !std::ranges::binary_search(inventory[meaning.intent].slots, meaning.slot)) {
    throw Error(fmt::format("the intent {} has no slot {}", quote(inventory[meaning.intent].name),
                            quote(inventory[meaning.slot].name)));
  }
  return meaning;
}

/// The label that says all of `meaning`, or else all but its intent.
const std::pair<const Meaning, int>* closest(const std::map<Meaning, int>& numbers,
                                             const Meaning& meaning) {
  auto found = numbers.find(meaning);
  if (found == numbers.end()) {
    found = numbers.find({IntentId::none, meaning.slot, meaning.value});
  }
  return found == numbers.end() ? nullptr : &*found;
}

/// A tagger gives no children.
bool is_request(const Clause& clause) {
  return clause.depth == 0;
}

}  // namespace

LabelSet::LabelSet(const Inventory& inventory, std::span<const Label> span_labels,
                   std::span<const Label> utterance_labels, std::span<const LabelCount> counts) {
  const auto add = [&](const char* kind, const Label& label, const char* fault,
                       std::vector<Meaning>& all, std::map<Meaning, int>& numbers) {
    const auto place = static_cast<int>(all.size());
    try {
      if (fault != nullptr) {
        throw Error(fault);
      }
      if (!numbers.emplace(all.emplace_back(meaning_of(label, inventory)), place).second) {
        throw Error("it repeats an earlier one");
      }
    } catch (const Error& error) {
      throw Error(fmt::format("{} label {}: {}", kind, place, error.what()));
    }
  };
  for (const Label& label : span_labels) {
    add("span", label, label.slot && !label.value ? nullptr : "it must name a slot, and no value",
        spans_, span_numbers_);
  }
  for (const Label& label : utterance_labels) {
    const bool whole = label.slot ? label.value.has_value() : label.intent && !label.value;
    add("utterance", label, whole ? nullptr : "it must name an intent, or a slot and its value",
        utterances_, utterance_numbers_);
  }
  for (const auto& [label, count] : counts) {
    const Meaning meaning = meaning_of({label.intent, label.slot}, inventory);
    affinities_[meaning] += count;
  }
}

std::int64_t LabelSet::affinity(IntentId intent, SlotId slot) const {
  const auto found = affinities_.find({intent, slot});
  return found == affinities_.end() ? 0 : found->second;
}

Marks LabelSet::marks_of(const std::vector<Clause>& frame, int tokens) const {
  std::vector<int> tags(tokens, outside_tag);
  std::set<int> holding;
  std::set<IntentId> named;
  for (const auto& [intent, fillings, depth, holder] : frame | std::views::filter(is_request)) {
    for (const Filling& filling : fillings) {
      const auto* label = closest(filling.implied ? utterance_numbers_ : span_numbers_,
                                  {intent, filling.slot, filling.value});
      if (label == nullptr) {
        continue;
      }
      const auto [first, last] = filling.span;
      const std::span own = std::span(tags).subspan(first, last - first + 1);
      if (filling.implied) {
        holding.insert(label->second);
      } else if (std::ranges::count(own, outside_tag) == std::ssize(own)) {
        std::ranges::fill(own, inside_tag(label->second));
        own.front() = begin_tag(label->second);
      } else {
        continue;
      }
      named.insert(label->first.intent);
    }
  }
  for (const Clause& clause : frame | std::views::filter(is_request)) {
    const auto label = utterance_numbers_.find({clause.intent});
    if (label != utterance_numbers_.end() && !named.contains(clause.intent)) {
      holding.insert(label->second);
    }
  }
  return {std::move(tags), {holding.begin(), holding.end()}};
}

std::vector<LabelCount> count_labels(std::span<const std::vector<Clause>> frames,
                                     const Inventory& inventory) {
  const auto first_slot = static_cast<int>(inventory.intents().size());
  std::map<Label, std::int64_t> counts;
  for (const std::vector<Clause>& frame : frames) {
    for (const auto& [intent, fillings, depth, holder] : frame | std::views::filter(is_request)) {
      if (fillings.empty()) {
        ++counts[{number(intent)}];
      }
      for (const Filling& filling : fillings) {
        Label label{number(intent), first_slot + number(filling.slot)};
        if (filling.implied) {
          label.value = inventory.values()[number(filling.value)];
        }
        ++counts[label];
      }
    }
  }
  std::vector<LabelCount> all;
  all.reserve(counts.size());
  for (const auto& [label, count] : counts) {
    all.push_back({label, count});
  }
  return all;
}

}  // namespace espalier

#include "augment/longer_lists.h"

#include <algorithm>

#include "augment/edit.h"
#include "augment/sample.h"
#include "augment/text_builder.h"
#include "grammar/each_slot.h"
#include "io/strings.h"
#include "io/unicode.h"
#include "ontology/narrow.h"

namespace espalier {
namespace {

/// Of the rows that have a list.
constexpr double share_lengthened = 0.4;
constexpr int most_added_values = 3;

std::string key_of_slot(const Domain& domain, const Intent& intent, const Slot& slot) {
  return join({domain.name, intent.name, slot.name}, "\t");
}

std::string key_of_gap(const std::string& gap) {
  std::string key = fold(gap);
  std::erase(key, ' ');
  return key;
}

}  // namespace

ListLengthener::ListLengthener(const std::vector<Record>& located, const Ontology& ontology,
                               Phrases phrases)
    : phrases_(std::move(phrases)) {
  for (const char* rule : {"list_gap", "last_list_gap"}) {
    std::ranges::transform(phrases_.list(rule), std::inserter(gaps_, gaps_.end()), key_of_gap);
  }
  for (const Record& row : located) {
    for_each_slot(row.frame, [&](const Domain& domain, const Intent& intent, const Slot& slot) {
      const SlotSpec* spec = find_slot(ontology, domain.name, intent.name, slot.name);
      // Two times are as often the parts of one.
      if (spec != nullptr && spec->repeated && spec->rule.types.empty() && slot.offsets &&
          row.lists.empty()) {
        Values& values = values_[key_of_slot(domain, intent, slot)];
        values.is_closed = !spec->rule.span && spec->rule.children.empty();
        values.said.emplace_back(slot).raw = text_at(row.input, *slot.offsets);
      }
    });
  }
}

auto ListLengthener::places_in(Record& row) const -> std::vector<Place> {
  std::vector<Place> places;
  for_each_slot(row.frame, [&](const Domain& domain, Intent& intent, const Slot& slot) {
    if (!slot.offsets || std::ranges::count(intent.slots, slot.name, &Slot::name) < 2) {
      return;
    }
    const auto values = values_.find(key_of_slot(domain, intent, slot));
    const Offsets own = *slot.offsets;
    const auto follows = [&](const Slot& next) {
      if (next.name != slot.name || !next.offsets || next.offsets->start < own.end) {
        return false;
      }
      const std::string gap = key_of_gap(text_at(row.input, {own.end, next.offsets->start}));
      return gap.empty() ? values->second.is_closed : gaps_.contains(gap);
    };
    // Words that are in another slot too, or that several intents share, would change those.
    const auto overlaps = [&](Offsets said) {
      return said.start < own.end && own.start < said.end;
    };
    std::ptrdiff_t parts = 0;
    for_slot_and_parts(slot, [&](const Slot& part) { parts += part.offsets ? 1 : 0; });
    if (values != values_.end() && std::ranges::any_of(intent.slots, follows) &&
        std::ranges::count_if(said_spans(row.frame), overlaps) == parts) {
      places.push_back({&intent, &values->second, own.end});
    }
  });
  return places;
}

void ListLengthener::lengthen(Record& row, std::mt19937_64& random) const {
  const std::vector<Place> places = places_in(row);
  if (places.empty() || !chance(share_lengthened, random)) {
    return;
  }
  const auto [intent, values, end] = pick(places, random);
  TextBuilder text;
  text.add_verbatim(text_at(row.input, {0, end}));
  std::vector<Slot> added;
  for (auto left = 1 + (random() % most_added_values); left > 0; --left) {
    Slot slot = pick(values->said, random);
    if (std::ranges::count(intent->slots, slot.value, &Slot::value) == 0 &&
        std::ranges::count(added, slot.value, &Slot::value) == 0) {
      text.add(' ' + phrases_.list_gap(/*is_last=*/false, values->is_closed, random) + ' ');
      const Offsets said = text.add_verbatim(slot.raw.value_or(slot.value));
      added.push_back(moved(std::move(slot), said));
    }
  }
  for_each_slot(row.frame, [&](const Domain&, const Intent&, Slot& slot) {
    if (const int growth = text.size() - end; slot.offsets && slot.offsets->start >= end) {
      slot.offsets = {slot.offsets->start + growth, slot.offsets->end + growth};
    }
  });
  row.input = text.text() + text_at(row.input, {end, count_code_points(row.input)});
  intent->slots.insert(intent->slots.end(), added.begin(), added.end());
}

}  // namespace espalier

#include "augment/list_filler.h"

#include <algorithm>

#include "augment/edit.h"
#include "augment/sample.h"
#include "grammar/each_slot.h"

namespace espalier {

ListFiller::ListFiller(const Ontology& ontology, double share) : rules_(ontology), share_(share) {
  for (const ValueList& list : ontology.lists) {
    if (list.entries.empty() && share > 0) {
      names_.push_back(list.name);
    }
  }
}

void ListFiller::fill(Record& record, std::mt19937_64& random) const {
  if (names_.empty()) {
    return;
  }
  std::vector<ValueList> added;
  const auto add = [&](const std::string& list, std::string_view words) {
    if (find_named(record.lists, list) == nullptr) {
      added.push_back({list, {{std::string(words)}}});
    }
  };
  for_each_slot(record.frame, [&](const Domain& domain, const Intent& intent, const Slot& slot) {
    const std::vector<std::string>& own = rules_.of(domain, intent, slot).lists;
    const auto list = std::ranges::find_first_of(own, names_);
    if (!slot.offsets || slot.child || list == own.end() || !chance(share_, random)) {
      return;
    }
    const Utterance value(text_at(record.input, *slot.offsets));
    add(*list, value.text());
    // "Kitchen" is a room, within the name of the device "Kitchen Light".
    if (value.size() > 1 && chance(0.5, random)) {
      const int cut = 1 + static_cast<int>(random() % (value.size() - 1));
      const bool first_part = chance(0.8, random);
      add(pick(names_, random),
          value.text(first_part ? TokenSpan{0, cut - 1} : TokenSpan{cut, value.size() - 1}));
    }
  });
  // A device may be called "Timer" or "Music", and the word still be used for something else.
  if (const Utterance text(record.input); text.size() > 0 && chance(0.1, random)) {
    const int token = static_cast<int>(random() % text.size());
    add(pick(names_, random), text.text({token, token}));
  }
  std::ranges::move(added, std::back_inserter(record.lists));
}

}  // namespace espalier

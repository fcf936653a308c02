#include "corpus/formats/readers.h"

namespace espalier {
namespace {

Intent read_unit(const Json& pairs) {
  Intent intent;
  for (const Json& pair : pairs) {
    Slot slot = read_slot(pair);
    if (slot.name != "intent") {
      intent.slots.push_back(std::move(slot));
    } else if (intent.name.empty()) {
      intent.name = slot.value;
    }
  }
  if (intent.name.empty()) {
    intent.name = "none";
  }
  return intent;
}

}  // namespace

Record read_mac_slu(const Json& row) {
  Record record{text_member(row, "query")};
  const Json& units = member(row, "semantics", Json::value_t::object);
  for (const auto& numbered : units.items()) {
    const Json& unit = member(units, numbered.key().c_str(), Json::value_t::object);
    for (const auto& domain : unit.items()) {
      record.frame.append(domain.key(),
                          read_unit(member(unit, domain.key().c_str(), Json::value_t::array)));
    }
  }
  return record;
}

}  // namespace espalier

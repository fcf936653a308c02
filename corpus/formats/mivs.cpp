#include "corpus/formats/readers.h"

#include "corpus/locate.h"
#include "io/limits.h"
#include "io/unicode.h"

namespace espalier {
namespace {

Offsets claimed_by(const Json& position) {
  const auto is_offset = [](const Json& json) {
    return json.is_number() && json >= 0 && json < Limits::utterance_bytes;
  };
  return position.is_array() && position.size() == 2 && std::ranges::all_of(position, is_offset)
             ? Offsets{position[0].get<int>(), position[1].get<int>() + 1}
             : Offsets{};
}

/// Gives `slot` the whole words that say it nearest to the code point `start`, if any do.
void place_near(int start, const Utterance& utterance, Slot& slot) {
  const std::vector<TokenSpan> spans =
      whole_occurrences(utterance, fold(slot.raw.value_or(slot.value)));
  if (spans.empty()) {
    return;
  }
  const TokenSpan nearest = std::ranges::min(
      spans, {}, [&](TokenSpan span) { return std::abs(utterance.offsets(span).start - start); });
  slot.offsets = utterance.offsets(nearest);
  const std::string said(utterance.text(nearest));
  slot.raw = said == slot.value ? std::nullopt : std::optional(said);
}

}  // namespace

std::vector<std::string> take_positions(const Json& row, Record& record) {
  std::vector<std::string> misplaced;
  std::vector<std::pair<Slot*, int>> unplaced;
  bool any = false;
  for (std::size_t d = 0; d < record.frame.domains.size(); ++d) {
    std::vector<Intent>& intents = record.frame.domains[d].intents;
    for (std::size_t i = 0; i < intents.size(); ++i) {
      auto written = row["semantics"][d]["intents"][i]["slots"].begin();
      for (Slot& slot : intents[i].slots) {
        const Json position = (written++)->value("pos", Json());
        if (slot.offsets) {
          continue;
        }
        const Offsets claimed = claimed_by(position);
        // Some files include the last position, and others do not.
        for (const Offsets offsets : {claimed, {claimed.start, claimed.end - 1}}) {
          if (offsets.start < offsets.end &&
              slice(record.input, offsets) == slot.raw.value_or(slot.value)) {
            slot.offsets = offsets;
          }
        }
        if (slot.offsets) {
          any = true;
          continue;
        }
        unplaced.emplace_back(&slot, claimed.start);
        if (claimed != Offsets{}) {
          misplaced.push_back(slot.value);
        }
      }
    }
  }
  // Beside a slot with offsets, one without would count as implied.
  if (any) {
    const Utterance utterance(record.input);
    for (const auto& [slot, start] : unplaced) {
      place_near(start, utterance, *slot);
    }
  }
  return misplaced;
}

}  // namespace espalier

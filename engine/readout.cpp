#include "engine/readout.h"

#include <algorithm>

#include "grammar/each_slot.h"
#include "grammar/walk.h"

namespace espalier {
namespace {

Frame frame_in(std::span<const Clause> clauses, const PreparedRequest& request, const Found& found,
               const Now& clock) {
  return frame_of(clauses, request.settings->scope().choice, request.utterance, found.spans,
                  request.settings->now().value_or(clock));
}

/// Multiplies the confidence of each slot of `intent` by its `share`, and that of each intent by
/// the shares of all the slots below it, whose product it returns.
double discount(Intent& intent, const auto& share) {
  double all = 1;
  for (Slot& slot : intent.slots) {
    const double own = share(slot);
    slot.confidence = slot.confidence.value_or(0) * own;
    all *= own;
  }
  for (Slot& slot : intent.slots) {
    all *= slot.child ? discount(*slot.child, share) : 1;
  }
  intent.confidence = intent.confidence.value_or(0) * all;
  return all;
}

void discount(Reading& reading, const auto& share) {
  for_each_request(reading.frame, [&](const Domain& /*domain*/, Intent& intent) {
    reading.confidence *= discount(intent, share);
  });
}

/// The model has no way to choose among a value's candidates, so each is as likely as the rest.
void share_among_candidates(Reading& reading) {
  discount(reading, [](const Slot& slot) {
    return 1 / static_cast<double>(std::max<std::size_t>(slot.candidates.size(), 1));
  });
}

}  // namespace

FirstChoice read_first_choice(const PreparedRequest& request, const Found& found,
                              const Now& clock) {
  const Walk& walk = found.result.walks.front();
  const ActionSpace& actions = request.settings->scope().choice.inventory().actions();
  Frame frame = frame_in(clauses_of(walk.actions, actions), request, found, clock);
  int index = 0;
  for_each_intent(frame, [&](const Domain& /*domain*/, Intent& intent) {
    if (index++ == walk.placeholder) {
      intent.name.clear();
    }
  });
  return {std::move(frame), walk.malformed};
}

Readout::Readout(const ModelInfo& info, std::shared_ptr<const WordAccountant> accountant)
    : of_searches_(info.calibrations),
      of_drafts_(info.early_exit.value_or(EarlyExit()).calibrations),
      accountant_(std::move(accountant)) {}

RawReading Readout::read(const Walk& walk, const PreparedRequest& request, const Found& found,
                         const Now& clock) const {
  const Grammar& grammar = request.settings->scope().choice;
  const std::vector<Clause> clauses = clauses_of(walk.actions, grammar.inventory().actions());
  auto [unexplained, doubts] =
      accountant_->account(clauses, grammar, request.utterance, found.spans);
  RawReading raw{{frame_in(clauses, request, found, clock), walk.probability, walk.truncated,
                  std::move(unexplained)},
                 doubts,
                 found.result.drafted};
  auto of_intent = walk.intent_probabilities.begin();
  auto of_slot = walk.slot_probabilities.begin();
  for_each_intent(raw.reading.frame, [&](const Domain& /*domain*/, Intent& intent) {
    intent.confidence = *of_intent++;
    for (Slot& slot : intent.slots) {
      if (slot.match == SlotMatch::similar) {
        raw.of_similar_entries.push_back(slot.confidence.value_or(1));
      }
      slot.confidence = *of_slot++;
    }
  });
  return raw;
}

Reading Readout::calibrated(RawReading raw, double most) const {
  Reading& reading = raw.reading;
  // Where some was drafted and some searched, the less sure of the two calibrations holds.
  const auto confidence = [&](Calibration Calibrations::* kind, double probability) {
    const auto under = [&](const Calibrations& own, Drafted unless) {
      return raw.drafted == unless ? 1 : (own.*kind)(probability, raw.doubts);
    };
    return std::min(under(of_searches_, Drafted::all), under(of_drafts_, Drafted::none));
  };
  reading.confidence =
      std::min(reading.frame.empty() ? of_searches_.empty_frames(reading.confidence, raw.doubts)
                                     : confidence(&Calibrations::frames, reading.confidence),
               most);
  // An intent is right whenever its frame or its parent is, and a slot whenever its intent is.
  const auto calibrate = [&](Intent& intent, const Intent* parent) {
    const double of_intent =
        std::max(confidence(&Calibrations::intents, intent.confidence.value_or(0)),
                 parent != nullptr ? parent->confidence.value_or(0) : reading.confidence);
    intent.confidence = of_intent;
    for (Slot& slot : intent.slots) {
      slot.confidence =
          std::max(confidence(&Calibrations::slots, slot.confidence.value_or(0)), of_intent);
    }
  };
  for_each_request(reading.frame, [&](const Domain& /*domain*/, Intent& request) {
    for_each_in_tree(request, calibrate);
  });
  // The model chose the words, and not the entry that they are taken for.
  auto of_entry = raw.of_similar_entries.begin();
  discount(reading,
           [&](const Slot& slot) { return slot.match == SlotMatch::similar ? *of_entry++ : 1; });
  return std::move(reading);
}

Parse Readout::parse(const PreparedRequest& request, const Found& found, const Now& clock) const {
  const SearchResult& result = found.result;
  // At most one reading is right, so together they claim no more than certainty.
  double unclaimed = 1;
  const auto reading_of = [&](const Walk& walk) {
    Reading reading = calibrated(read(walk, request, found, clock), unclaimed);
    unclaimed -= reading.confidence;
    return reading;
  };
  Parse parse{reading_of(result.walks.front())};
  const bool rejected =
      !parse.frame.empty() && parse.confidence < request.settings->min_confidence();
  share_among_candidates(parse);
  if (rejected) {
    parse = {reading_of({{Action::stop}, result.empty_probability, {}}), std::move(parse)};
  }
  for (const Walk& walk : std::span(result.walks).subspan(1)) {
    if (!rejected || !walk.intent_probabilities.empty()) {
      share_among_candidates(parse.alternatives.emplace_back(reading_of(walk)));
    }
  }
  std::ranges::stable_sort(parse.alternatives, std::greater(), &Reading::confidence);
  return parse;
}

}  // namespace espalier

#include "engine/readout.h"

#include <algorithm>

#include "grammar/walk.h"
#include "records/each_slot.h"

namespace espalier {
namespace {

Frame frame_in(const Walk& walk, const PreparedRequest& request, const Found& found,
               const Now& clock) {
  return frame_of(walk.actions, request.settings->scope().choice, request.utterance, found.spans,
                  request.settings->now().value_or(clock));
}

}  // namespace

FirstChoice read_first_choice(const PreparedRequest& request, const Found& found,
                              const Now& clock) {
  const Walk& walk = found.result.walks.front();
  Frame frame = frame_in(walk, request, found, clock);
  int index = 0;
  for_each_intent(frame, [&](const Domain& /*domain*/, Intent& intent) {
    if (index++ == walk.placeholder) {
      intent.name.clear();
    }
  });
  return {std::move(frame), walk.malformed};
}

Parse Readout::operator()(const PreparedRequest& request, const Found& found,
                          const Now& clock) const {
  const SearchResult& result = found.result;
  // At most one reading is right, so together they claim no more than certainty.
  double unclaimed = 1;
  const auto reading_of = [&](const Walk& walk) {
    Reading reading{frame_in(walk, request, found, clock),
                    std::min(of_frames(walk.probability), unclaimed), walk.truncated};
    unclaimed -= reading.confidence;
    auto probability = walk.intent_probabilities.begin();
    for_each_intent(reading.frame, [&](const Domain& /*domain*/, Intent& intent) {
      // An intent is right whenever its frame is.
      intent.confidence = std::max(of_intents(*probability++), reading.confidence);
    });
    return reading;
  };
  Reading best = reading_of(result.walks.front());
  const bool rejected = !best.frame.empty() && best.confidence < request.settings->min_confidence();
  const double of_nothing = std::min(of_frames(result.empty_probability), unclaimed);
  unclaimed -= rejected ? of_nothing : 0;
  Parse parse =
      rejected ? Parse{{.confidence = of_nothing}, std::move(best)} : Parse{std::move(best)};
  for (const Walk& walk : std::span(result.walks).subspan(1)) {
    if (!rejected || !walk.intent_probabilities.empty()) {
      parse.alternatives.push_back(reading_of(walk));
    }
  }
  return parse;
}

}  // namespace espalier

#include "training/judged_rows.h"

#include "evaluation/accuracy.h"
#include "records/row_request.h"

namespace espalier {

double JudgedRow::confidence(const Calibrations& calibrations) const {
  const Calibration& own = is_empty ? calibrations.empty_frames : calibrations.frames;
  return own(frame.confidence, frame.doubts);
}

std::vector<JudgedRow> judge(const Engine& engine, const std::vector<Record>& rows) {
  std::vector<JudgedRow> judged;
  for (auto row = rows.begin(); const auto& outcome : engine.raw_readings(requests_of(rows))) {
    const Record& gold = *row++;
    if (const auto* raw = std::get_if<RawReading>(&outcome)) {
      const auto with_doubts = [&](std::vector<Claim> claims) {
        for (Claim& claim : claims) {
          claim.doubts = raw->doubts;
        }
        return claims;
      };
      const Frame& frame = raw->reading.frame;
      judged.push_back({{raw->reading.confidence, is_right(gold, frame), raw->doubts},
                        with_doubts(intent_claims(gold, frame)),
                        with_doubts(slot_claims(gold, frame)),
                        frame.empty(),
                        raw->drafted == Drafted::all});
    }
  }
  return judged;
}

Calibrations fit_calibrations(std::span<const JudgedRow> rows) {
  std::vector<Claim> frames;
  std::vector<Claim> empty_frames;
  std::vector<Claim> intents;
  std::vector<Claim> slots;
  for (const JudgedRow& row : rows) {
    (row.is_empty ? empty_frames : frames).push_back(row.frame);
    intents.insert(intents.end(), row.intents.begin(), row.intents.end());
    slots.insert(slots.end(), row.slots.begin(), row.slots.end());
  }
  const Calibration usual = Calibration::usual();
  return {.frames = Calibration::fit(frames, usual),
          .empty_frames = Calibration::fit(empty_frames, Calibration::usual_for_empty()),
          .intents = Calibration::fit(intents, usual),
          .slots = Calibration::fit(slots, usual)};
}

double calibration_error(std::span<const JudgedRow> rows, const Calibrations& calibrations) {
  Reliability reliability;
  for (const JudgedRow& row : rows) {
    reliability.add({row.confidence(calibrations), row.frame.right});
  }
  return reliability.error();
}

}  // namespace espalier

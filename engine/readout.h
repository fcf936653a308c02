#pragma once

#include "engine/batch_search.h"
#include "engine/word_account.h"

// From the walks that a search has found to what its caller gets.
namespace espalier {

/// What a model chooses when no grammar holds it. The frame may be invalid, and has no confidences.
struct FirstChoice {
  /// An intent that is there only to hold slots that had none has no name.
  Frame frame;
  /// The choices spell no tree at all.
  bool malformed = false;
};

/// Times count from `clock` unless the request has a `now`.
FirstChoice read_first_choice(const PreparedRequest& request, const Found& found, const Now& clock);

/// A reading before it is calibrated. Its confidences are the model's own probabilities.
struct RawReading {
  Reading reading;
  Doubts doubts = {};
  /// As its SearchResult was.
  Drafted drafted = Drafted::none;
  /// For each slot that has a similar entry, in order, the probability that it was meant.
  std::vector<double> of_similar_entries = {};
};

/// Reads out frames, accounts for their words, and calibrates their confidences.
class Readout {
 public:
  Readout(const ModelInfo& info, std::shared_ptr<const WordAccountant> accountant);

  Parse parse(const PreparedRequest& request, const Found& found, const Now& clock) const;

  RawReading read(const Walk& walk, const PreparedRequest& request, const Found& found,
                  const Now& clock) const;

 private:
  /// It claims no more than `most`.
  Reading calibrated(RawReading raw, double most) const;

  Calibrations of_searches_;
  Calibrations of_drafts_;
  std::shared_ptr<const WordAccountant> accountant_;
};

}  // namespace espalier

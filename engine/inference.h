#pragma once

#include <memory>
#include <optional>
#include <span>

#include "engine/searcher.h"
#include "grammar/grammar.h"

namespace espalier {

/// What a Parser is: weights, a request's grammars, and the search that joins them.
class Inference {
 public:
  /// It runs on `accelerator`, or on the CPU if that is null, whatever `options.device` says.
  /// `constrained` is as in SearchPlan. Throws as Parser's constructor does.
  Inference(const ModelInfo& info, const Blobs& weights, const ParserOptions& options,
            const cuda::Accelerator* accelerator = nullptr, bool constrained = true);

  std::vector<Outcome> parse(std::span<const std::string> texts) const;

  const Ontology& ontology() const { return ontology_; }

 private:
  std::vector<Outcome> parse_together(std::span<const Utterance* const> batch) const;
  Parse read_out(const SearchResult& result, const Utterance& utterance,
                 const SpanTable& spans) const;

  Ontology ontology_;
  Grammar choice_;
  /// Absent when the request is the model's own ontology.
  std::optional<Grammar> support_;
  Calibration frame_calibration_;
  Calibration intent_calibration_;
  double min_confidence_ = 0;
  std::unique_ptr<const Searcher> searcher_;
};

}  // namespace espalier

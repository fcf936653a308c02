#pragma once

#include <memory>
#include <optional>
#include <span>

#include "engine/searcher.h"
#include "grammar/grammar.h"

namespace espalier {

/// What a Parser is: weights, a request's grammars, and the search that joins them. Copies share
/// the weights and the grammars.
class Inference {
 public:
  /// It runs on `accelerator`, or on the CPU if that is null, whatever `options.device` says.
  /// `constrained` is as in SearchPlan. Throws as Parser's constructor does.
  Inference(const ModelInfo& info, const Blobs& weights, const ParserOptions& options,
            const cuda::Accelerator* accelerator = nullptr, bool constrained = true);

  /// Throws as Parser's does.
  Inference with(const RequestOptions& request) const;

  std::vector<Outcome> parse(std::span<const std::string> texts) const;

  const Ontology& ontology() const { return scope_->allowed; }

 private:
  /// What may be said, and its two masks.
  struct Scope {
    Scope(const Ontology& own, const Inventory& inventory, Ontology wanted);

    Ontology allowed;
    Grammar choice;
    /// Absent when all of the model's own ontology is allowed, and no more.
    std::optional<Grammar> support;
  };

  /// The numbers among the options, as they were given.
  struct Wishes {
    int beam;
    int n_best;
    int max_steps;
    double prune;
    std::optional<double> min_confidence;
  };

  /// Checks `wishes_`, and works out the settings that follow from them.
  void settle();

  std::vector<Outcome> parse_together(std::span<const Utterance* const> batch) const;
  Parse read_out(const SearchResult& result, const Utterance& utterance,
                 const SpanTable& spans) const;

  std::shared_ptr<const Ontology> own_;
  std::shared_ptr<const Scope> scope_;
  Calibration frame_calibration_;
  Calibration intent_calibration_;
  Wishes wishes_;
  SearchOptions search_;
  double min_confidence_ = 0;
  std::shared_ptr<const Searcher> searcher_;
};

}  // namespace espalier

#pragma once

#include <memory>
#include <optional>
#include <span>

#include "decoder/search.h"
#include "engine/model_info.h"
#include "espalier/parser.h"
#include "grammar/grammar.h"

namespace espalier {

/// What a Parser is: weights, a request's grammars, and the search that joins them.
class Inference {
 public:
  /// Throws as Parser's constructor does.
  Inference(const ModelInfo& info, const Blobs& weights, const ParserOptions& options);
  ~Inference();

  std::vector<Outcome> parse(std::span<const std::string> texts) const;

  const Ontology& ontology() const { return ontology_; }

 private:
  class Scoring;

  std::vector<Parse> parse_together(std::span<const Utterance* const> batch) const;
  Parse read_out(const SearchResult& result, const Utterance& utterance,
                 const SpanTable& spans) const;

  SearchOptions search_;
  Ontology ontology_;
  Grammar choice_;
  /// Absent when the request is the model's own ontology.
  std::optional<Grammar> support_;
  double min_confidence_ = 0;
  std::unique_ptr<const Scoring> scoring_;
};

/// Sets how many threads one libtorch operation may use, throughout the process.
void set_tensor_threads(int threads);

}  // namespace espalier

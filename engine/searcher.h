#pragma once

#include <memory>
#include <span>

#include "decoder/cuda/gpu.h"
#include "decoder/search.h"
#include "espalier/parser.h"
#include "model/model_info.h"
#include "text/utterance.h"

namespace espalier {

struct SearchPlan {
  /// Those that most searches will have.
  SearchOptions options;
  /// Otherwise each result is the model's first choices, which may spell an invalid frame. One that
  /// spells no tree at all is marked as truncated, and no probability means anything.
  bool constrained = true;
};

/// The neural half of parsing: from utterances to their best walks. Threads may share one.
class Searcher {
 public:
  virtual ~Searcher() = default;

  /// Whether `count` utterances, padded to `tokens`, make a batch of a good size. One always does.
  virtual bool fits(int count, int tokens, int beam) const = 0;

  /// A result has no walks only if the device had no room for that utterance alone.
  virtual std::vector<SearchResult> search(std::span<const Utterance* const> batch,
                                           std::span<const Masks> masks,
                                           const SearchOptions& options) const = 0;
};

/// On `accelerator`, or on the CPU if that is null. Throws as Parser's constructor does.
std::unique_ptr<const Searcher> make_searcher(const ModelInfo& info, const Blobs& weights,
                                              const ParserOptions& options, const SearchPlan& plan,
                                              const cuda::Accelerator* accelerator);

/// Sets how many threads one libtorch operation may use, throughout the process.
void set_tensor_threads(int threads);

}  // namespace espalier

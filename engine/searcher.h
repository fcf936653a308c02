#pragma once

#include <memory>
#include <span>

#include "decoder/gpu.h"
#include "decoder/search.h"
#include "engine/encoder_input.h"
#include "espalier/parser.h"
#include "model/model_info.h"

namespace espalier {

class FirstStageNetwork;

/// The neural half of parsing: from utterances to their best walks. Threads may share one.
class Searcher {
 public:
  virtual ~Searcher() = default;

  virtual bool is_on_gpu() const { return false; }

  /// That of its GPU, if it has one there.
  virtual const FirstStageNetwork* first_stage() const { return nullptr; }

  /// Whether `count` utterances of at most `tokens` make a batch of a good size. One always does.
  virtual bool fits(int count, int tokens, int beam) const = 0;

  virtual std::vector<SearchResult> search(Utterances batch, std::span<const Masks> masks,
                                           const SearchOptions& options) const = 0;
};

/// All that a Searcher is made from. It need not outlive the call that it is given to.
struct SearcherSetup {
  const ModelInfo& info;
  /// All but those of the `first_stage`, which are as `take_boundary_weights` gives them.
  const StoredTensors& weights;
  const StoredTensors& first_stage;
  const ParserOptions& options;
  /// Null stands for the CPU.
  const cuda::Accelerator* accelerator = nullptr;
};

/// That of the tuned back end on the CPU.
Precision cpu_precision(const ParserOptions& options);

/// Loads libtorch only for the tensor back end, for a GPU, or for a plugin that has no native entry
/// point. Throws as Parser's constructor does.
std::unique_ptr<const Searcher> make_searcher(const SearcherSetup& setup);

/// What libespalier_torch does for `make_searcher`.
struct TorchSearchers {
  static constexpr const char* symbol = "espalier_torch_searchers";

  std::unique_ptr<const Searcher> (*make)(const SearcherSetup& setup);
};

}  // namespace espalier

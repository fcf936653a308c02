#pragma once

#include <memory>
#include <optional>
#include <span>

#include "engine/boundaries/segments.h"
#include "engine/gpu_offload.h"
#include "engine/scope.h"
#include "engine/searcher.h"

namespace espalier {

/// What a model chooses when no grammar holds it. The frame may be invalid, and has no confidences.
struct FirstChoice {
  /// An intent that is there only to hold slots that had none has no name.
  Frame frame;
  /// The choices spell no tree at all.
  bool malformed = false;
};

using FirstChoiceOutcome = std::variant<FirstChoice, InputError>;

/// Which threads work on the batches of one call.
enum class Workers {
  caller,
  /// All those of the TBB arena that the caller is in.
  arena,
};

/// What a Parser is: weights, a request's grammars, and the search that joins them. Copies share
/// the weights and the grammars.
class Inference {
 public:
  /// It runs on `accelerator`, or on the CPU if that is null, whatever `options.device` says.
  /// Throws as Parser's constructor does.
  Inference(const ModelInfo& info, const StoredTensors& weights, const ParserOptions& options,
            const cuda::Accelerator* accelerator = nullptr);

  /// It runs where `options.device` says. Throws as Parser's constructor does.
  static Inference on_device(const ModelInfo& info, const StoredTensors& weights,
                             const ParserOptions& options);

  /// It runs on the CPU, and sends large batches to the GPU that `find` gives.
  static Inference with_offload(const ModelInfo& info, const StoredTensors& weights,
                                const ParserOptions& options, GpuOffload::FindGpu find,
                                GpuOffload::Seconds patience);

  static const Inference& of(const Parser& parser) { return *parser.inference_; }

  /// Throws as Parser's does.
  Inference with(const RequestOptions& request) const;

  std::vector<Outcome> parse(std::span<const std::string> texts,
                             Workers workers = Workers::caller) const;

  std::vector<FirstChoiceOutcome> first_choices(std::span<const std::string> texts,
                                                Workers workers = Workers::caller) const;

  /// What was asked for, except that `automatic` becomes `cpu` once the GPU is ruled out.
  Device device() const;

  /// Where batches have been parsed so far, and why not on a GPU that is there.
  std::string describe_device() const;

  const Ontology& ontology() const { return scope_->allowed(); }

  /// `text` as the model sees it. Throws InputError if it is not UTF-8 or is too long.
  Utterance tokenize(const std::string& text) const {
    return scope_->widest().tokenize(*tokenizer_, text);
  }

 private:
  /// The numbers among the options, as they were given.
  struct SearchSettings {
    int beam;
    int n_best;
    int max_steps;
    double prune;
    std::optional<double> min_confidence;
    int max_intents;
  };

  /// An utterance or a part of one, and what each of the two grammars matches in it.
  struct Piece {
    const Utterance* utterance;
    const SpanTable* allowed;
    const SpanTable* supported;
  };

  using Batch = std::span<const Utterance* const>;

  /// Checks `settings_`, and works out the options that follow from them.
  void apply_settings();

  /// A copy that runs on the GPU, if `texts` should be sent there.
  std::optional<Inference> offloaded(std::span<const std::string> texts, Workers workers) const;

  Now present() const { return now_ ? *now_ : Now::from_clock(); }

  /// `utterances`, which are sorted by length, cut into batches for so many threads.
  std::vector<Batch> cut_into_batches(Batch utterances, int threads) const;

  /// Searches each of `texts` in a batch of like length. `read` makes an answer of a search's
  /// result, its utterance and its spans. A text without a token gets `blank`.
  template <typename Answer, typename Read>
  std::vector<std::variant<Answer, InputError>> search_all(std::span<const std::string> texts,
                                                           const SearchOptions& options,
                                                           Workers workers, const Answer& blank,
                                                           const Read& read) const;

  /// Searches each request of each utterance by itself, and joins the results. Also fills `spans`,
  /// for the grammar of what is allowed.
  std::vector<SearchResult> search_batch(Batch batch, const SearchOptions& options,
                                         std::vector<SpanTable>& spans) const;

  std::vector<SegmentLattice> find_requests(Batch batch, const SearchOptions& options) const;

  /// A result for each of `pieces`, in their order.
  std::vector<SearchResult> search_pieces(std::span<const Piece> pieces,
                                          const SearchOptions& options) const;

  Parse read_out(const SearchResult& result, const Utterance& utterance, const SpanTable& spans,
                 const Now& now) const;

  std::shared_ptr<const Scopes> scopes_;
  Scope::Shared scope_;
  std::shared_ptr<const Tokenizer> tokenizer_;
  /// Without it, each call looks at the clock.
  std::optional<Now> now_;
  Calibration frame_calibration_;
  Calibration intent_calibration_;
  SearchSettings settings_;
  SearchOptions search_;
  bool on_accelerator_;
  double min_confidence_ = 0;
  std::shared_ptr<const Searcher> searcher_;
  /// Null unless large batches may go elsewhere.
  std::shared_ptr<GpuOffload> offload_;
  /// Null if the model has none.
  std::shared_ptr<const BoundaryTagger> boundaries_;
};

}  // namespace espalier

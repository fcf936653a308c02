#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "augment/blend.h"
#include "augment/list_filler.h"
#include "augment/list_generator.h"
#include "augment/longer_lists.h"
#include "augment/speech/dresser.h"
#include "augment/speech/speech_generator.h"
#include "augment/swap.h"
#include "augment/transcript.h"
#include "grammar/grammar.h"
#include "model/model_info.h"
#include "records/record.h"
#include "training/boundary_rows.h"
#include "training/config.h"
#include "training/rows.h"
#include "training/synthetic_sources.h"

namespace espalier {

/// One request of an utterance, and what it means.
struct RequestExample {
  /// What the rules match in its tokens alone, which begin at `first`.
  SpanTable spans;
  int first;
  /// Their spans count from there.
  std::vector<Clause> clauses;
};

/// An utterance, and where its requests are.
struct BoundaryExample {
  Utterance utterance;
  /// As an Example has them.
  std::vector<int> counts;
  /// Empty if it may be several requests, and it is not known where they part.
  std::vector<BoundaryTag> tags;
  /// Its tokens, less the dressing at each end.
  TokenSpan undressed;
  SpanTable spans;
  /// Only for a tagger that drafts frames.
  std::vector<RequestExample> requests = {};
};

/// Every labelled example, varied afresh, and all the synthetic ones. Its parts point into each
/// other, so it can be moved but not copied.
struct Epoch {
  std::vector<Record> rows;
  /// One for each row.
  std::vector<Example> examples;
  /// Shuffled, and each of like length.
  std::vector<Batch> batches;
  /// Null if the model has no boundary tagger.
  std::unique_ptr<const BoundaryRows> boundary_rows;
};

/// A model's examples, given out an epoch at a time.
class TrainingData {
 public:
  /// A record that the model cannot express adds to `problems`. The sample in `sources` must be
  /// located too.
  TrainingData(std::vector<Record> located, const ModelInfo& info, const TrainingConfig& config,
               std::vector<Problem>& problems, SyntheticSources sources = {});

  const Grammar& grammar() const { return grammar_; }

  /// The rows of an epoch that are labelled or come from templates.
  std::size_t size() const;

  /// The labelled ones in the order of their records, and then the templates' sample.
  Batch examples() const;
  /// Their rows.
  const std::vector<Record>& rows() const { return records_; }
  const Phrases& phrases() const { return phrases_; }

  /// Calls `visit` with each labelled row and its tokens, and with enough rows of each template to
  /// have nearly all its words.
  void for_each_plain_row(const std::function<void(const Record&, const Utterance&)>& visit) const;

  /// Differs between any two sets of examples, or of the user's own phrases.
  std::string fingerprint() const;

  /// The result follows from the arguments alone. One thread may call this while others call the
  /// rest.
  Epoch make_epoch(std::uint64_t seed, std::size_t batch_size);

  /// The rows of `epoch` that training has generated or transcribed, each with its `kind`, and with
  /// the frame that the model learns for it.
  std::vector<Record> synthetic_rows(const Epoch& epoch) const;

  /// About `count` examples out of the rows of `epoch`, or twice as many for a tagger that drafts
  /// frames. They follow from `seed` alone.
  std::vector<BoundaryExample> boundary_examples(const Epoch& epoch, std::uint64_t seed,
                                                 int count) const;

 private:
  /// The two stages of a synthetic row: its meaning, and then its wording.
  struct Speech {
    Speech(const std::vector<Record>& located, const Ontology& ontology, const Phrases& phrases)
        : real(located, ontology, phrases), generator(real), dresser(located, real) {}

    RealRows real;
    SpeechGenerator generator;
    Dresser dresser;
  };

  std::vector<int> counts_of(const Utterance& utterance) const;
  Example example_of(const Record& record) const;
  /// Throws InputError if `joined` passes a limit, has no token, or breaks a slot's rule.
  BoundaryExample boundary_example_of(const JoinedRow& joined, std::mt19937_64& random) const;
  /// Adds `record` to `epoch`, unless it passes a limit or breaks a slot's rule.
  bool add(Record record, Epoch& epoch) const;
  Record varied(Record record, std::mt19937_64& random) const;
  /// As it might be said and written down, whatever it means.
  Record dressed(Record record, std::mt19937_64& random) const;
  Record with_slips(Record record, std::mt19937_64& random) const;
  /// All but its batches.
  Epoch draw_epoch(std::mt19937_64& random);

  Ontology ontology_;
  AugmentConfig config_;
  /// Whether a boundary tagger cuts up long joins before the model sees them.
  bool has_boundaries_;
  bool has_drafts_;
  Grammar grammar_;
  Tokenizer tokenizer_;
  Phrases phrases_;
  std::optional<TemplateSampler> templates_;
  ListFiller list_filler_;
  /// The labelled rows, and after the first `labelled_` of them, the templates' sample.
  std::vector<Record> records_;
  std::vector<Example> examples_;
  std::size_t labelled_ = 0;
  /// The places of an epoch's labelled rows. Those of rare intents may stand several times.
  std::vector<std::size_t> turns_;
  TextMap<int> counts_;
  ValueSwapper swapper_ = ValueSwapper(std::vector<Record>());
  /// Each of these is there only if the options call for it.
  std::optional<RowBlender> blender_;
  std::optional<Slips> slips_;
  std::optional<ListLengthener> lengthener_;
  std::optional<ListGenerator> list_generator_;
  std::optional<SpeechStyle> speech_style_;
  std::unique_ptr<Speech> speech_;
};

/// What settles one epoch of a run.
inline std::uint64_t epoch_seed(std::uint64_t seed, std::int64_t epoch) {
  return (seed << 20) + epoch;
}

}  // namespace espalier

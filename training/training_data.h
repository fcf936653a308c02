#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "grammar/grammar.h"
#include "model/model_info.h"
#include "records/record.h"
#include "training/augment/blend.h"
#include "training/augment/made_lists.h"
#include "training/augment/request_lists.h"
#include "training/augment/speech/speech_maker.h"
#include "training/augment/swap.h"
#include "training/augment/transcript.h"
#include "training/boundary_rows.h"
#include "training/rows.h"
#include "training/wording.h"

namespace espalier {

/// An utterance and the walk that the model should learn for it.
struct Example {
  Utterance utterance;
  std::vector<Action> walk;
  /// For each token, how often it occurs in the training rows.
  std::vector<int> counts;
  /// The row's own, and those that were made for it.
  std::vector<ValueList> lists = {};
};

/// How often training reads a word as unknown.
struct WordDropout {
  /// Of any word.
  double share = 0;
  /// A word that occurs this often is also hidden half the time, and a rarer one more. What is
  /// unknown in use is then most like what was unknown in training.
  double rare = 0;

  double chance(int count) const { return share + ((1 - share) * rare / (rare + count)); }
};

/// An utterance, and where its requests are.
struct BoundaryExample {
  Utterance utterance;
  /// As an Example has them.
  std::vector<int> counts;
  std::vector<BoundaryTag> tags;
};

using Batch = std::vector<const Example*>;

/// Every labelled example, varied afresh, and all the made ones. Its parts point into each other,
/// so it can be moved but not copied.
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
  /// A record that the model cannot spell adds to `problems`. The sample in `wording` must be
  /// located too.
  TrainingData(std::vector<Record> located, const ModelInfo& info, std::vector<Problem>& problems,
               Wording wording = {});

  const Grammar& grammar() const { return grammar_; }

  /// The rows of an epoch that are labelled or come from templates.
  std::size_t size() const;

  /// The labelled ones in the order of their records, and then the templates' sample.
  Batch examples() const;
  std::vector<LabelCount> label_counts() const;

  /// Differs between any two sets of examples, or of the user's own phrases.
  std::string fingerprint() const;

  /// `compose` is the number of joined rows for each real one. The result follows from the
  /// arguments alone. One thread may call this while others call the rest.
  Epoch make_epoch(std::uint64_t seed, double compose, std::size_t batch_size);

  /// The rows of `epoch` that training has made or transcribed, each with its `kind`, and with
  /// the frame that the model learns for it.
  std::vector<Record> made_rows(const Epoch& epoch) const;

  /// At most `count` examples out of the rows of `epoch`, which follow from `seed` alone.
  std::vector<BoundaryExample> boundary_examples(const Epoch& epoch, std::uint64_t seed,
                                                 int count) const;

 private:
  std::vector<int> counts_of(const Utterance& utterance) const;
  Example spell(const Record& record) const;
  /// Adds `record` to `epoch`, unless it passes a limit or breaks a slot's rule.
  bool add(Record record, Epoch& epoch) const;
  Record varied(Record record, std::mt19937_64& random) const;
  void transcribe(Record& record, std::mt19937_64& random) const;
  /// All but its batches.
  Epoch draw_epoch(double compose, std::mt19937_64& random);

  Ontology ontology_;
  Options options_;
  Grammar grammar_;
  Tokenizer tokenizer_;
  Phrases phrases_;
  std::optional<TemplateSampler> templates_;
  RequestLists request_lists_;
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
  std::optional<ListMaker> list_maker_;
  std::optional<SpeechStyle> speech_style_;
  std::unique_ptr<SpeechMaker> speech_maker_;
};

/// What settles one epoch of a run.
inline std::uint64_t epoch_seed(std::uint64_t seed, std::int64_t epoch) {
  return (seed << 20) + epoch;
}

}  // namespace espalier

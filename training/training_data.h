#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "grammar/grammar.h"
#include "model/model_info.h"
#include "records/record.h"
#include "training/augment/made_lists.h"
#include "training/augment/speech.h"
#include "training/augment/swap.h"
#include "training/rows.h"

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

/// How an epoch differs from the training rows.
struct Augmentation {
  /// Joined rows for each real one.
  double compose = 0;
  /// The share of slot values that are swapped for those of other rows.
  double swap = 0;
  /// The shares of rows that ListMaker and SpeechStyle change.
  double made_lists = 0;
  double spoken_rows = 0;
};

using Batch = std::vector<const Example*>;

/// A model's examples, given out an epoch at a time.
class TrainingData {
 public:
  /// A record that the model cannot spell adds to `problems`.
  TrainingData(std::vector<Record> located, const ModelInfo& info, std::vector<Problem>& problems);

  const Grammar& grammar() const { return grammar_; }
  std::size_t size() const { return examples_.size(); }

  /// The real ones, in the order of their records.
  Batch examples() const;
  std::vector<LabelCount> label_counts() const;

  /// Differs between any two sets of examples.
  std::string fingerprint() const;

  /// Every example, varied afresh, and the composed ones, in shuffled batches of like length.
  /// The result follows from the arguments alone, and is valid until the next call.
  std::vector<Batch> make_epoch(std::uint64_t seed, const Augmentation& augmentation,
                                std::size_t batch_size);

 private:
  Example spell(const Record& record) const;
  Record varied(const Record& record, const Augmentation& augmentation,
                std::mt19937_64& random) const;
  void augment(const Augmentation& augmentation, std::mt19937_64& random);

  Grammar grammar_;
  Tokenizer tokenizer_;
  TextMap<int> counts_;
  ValueSwapper swapper_;
  /// Only with `rule_evidence`, and only where the ontology has types.
  std::optional<ListMaker> list_maker_;
  std::optional<SpeechStyle> speech_;
  std::vector<Record> records_;
  std::vector<Example> examples_;
  std::vector<Example> epoch_;
};

}  // namespace espalier

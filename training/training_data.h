#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "grammar/grammar.h"
#include "model/model_info.h"
#include "records/record.h"
#include "training/augment/swap.h"

namespace espalier {

/// An utterance and the walk that the model should learn for it.
struct Example {
  Utterance utterance;
  std::vector<Action> walk;
  /// For each token, how often it occurs in the training rows.
  std::vector<int> counts;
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
};

using Batch = std::vector<const Example*>;

/// Those of `records` that are valid against `ontology` and have words, as `locate` leaves them.
/// Each other one adds to `problems`.
std::vector<Record> locate_all(const std::vector<Record>& records, const Ontology& ontology,
                               std::vector<Problem>& problems);

/// Resolves the synonyms in `dev`, and adds a warning to `problems` for each row that no model of
/// `ontology` could get right.
void check_dev(std::vector<Record>& dev, const Ontology& ontology, std::vector<Problem>& problems);

/// The values that are implied somewhere in `located`, sorted.
std::vector<std::string> implied_values(const std::vector<Record>& located);

/// The tokens that occur at least `min_count` times, most frequent first.
std::vector<std::string> frequent_words(const std::vector<Record>& records, std::size_t min_count);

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
  void augment(const Augmentation& augmentation, std::mt19937_64& random);

  Grammar grammar_;
  TextMap<int> counts_;
  ValueSwapper swapper_;
  std::vector<Record> records_;
  std::vector<Example> examples_;
  std::vector<Example> epoch_;
};

}  // namespace espalier

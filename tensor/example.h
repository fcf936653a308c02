#pragma once

#include <vector>

#include "decoder/labels/label_set.h"
#include "grammar/walk.h"

namespace espalier {

/// An utterance and the walk that the model should learn for it.
struct Example {
  Utterance utterance;
  std::vector<Action> walk;
  /// For each token, how often it occurs in the training rows.
  std::vector<int> counts;
  /// The row's own, and those that were generated for it.
  std::vector<ValueList> lists = {};
};

using Batch = std::vector<const Example*>;

/// How often training reads a word as unknown.
struct WordDropout {
  /// Of any word.
  double share = 0;
  /// A word that occurs this often is also hidden half the time, and a rarer one more. What is
  /// unknown in use is then most like what was unknown in training.
  double rare = 0;

  double chance(int count) const { return share + ((1 - share) * rare / (rare + count)); }
};

template <typename Item>
std::vector<const Item*> pointers_to(const std::vector<Item>& items) {
  std::vector<const Item*> all;
  all.reserve(items.size());
  for (const Item& item : items) {
    all.push_back(&item);
  }
  return all;
}

inline std::vector<LabelCount> label_counts(const Batch& examples, const Inventory& inventory) {
  std::vector<std::vector<Clause>> frames;
  for (const Example* example : examples) {
    frames.push_back(clauses_of(example->walk, inventory.actions()));
  }
  return count_labels(frames, inventory);
}

}  // namespace espalier

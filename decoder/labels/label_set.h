#pragma once

#include <map>
#include <span>
#include <vector>

#include "espalier/label.h"
#include "grammar/walk.h"

namespace espalier {

/// A Label in the grammar's numbers. What it leaves open is none.
struct Meaning {
  IntentId intent = IntentId::none;
  SlotId slot = SlotId::none;
  ValueId value = ValueId::none;

  auto operator<=>(const Meaning&) const = default;
};

/// The tags are O, and then B and I of each span label.
inline constexpr int outside_tag = 0;
constexpr int begin_tag(int label) {
  return 1 + (2 * label);
}
constexpr int inside_tag(int label) {
  return 2 + (2 * label);
}
constexpr int label_of(int tag) {
  return (tag - 1) / 2;
}

/// What an utterance is labelled with.
struct Marks {
  /// One for each token.
  std::vector<int> tags;
  /// The utterance labels that hold, in increasing order.
  std::vector<int> utterance;
};

/// A tagger's labels.
class LabelSet {
 public:
  /// Throws Error, naming the label, if one is malformed or not in the inventory.
  LabelSet(const Inventory& inventory, std::span<const Label> span_labels,
           std::span<const Label> utterance_labels, std::span<const LabelCount> counts);

  const std::vector<Meaning>& spans() const { return spans_; }
  const std::vector<Meaning>& utterances() const { return utterances_; }
  int tag_count() const { return begin_tag(static_cast<int>(spans_.size())); }

  /// How often training saw `slot` filled in `intent`.
  std::int64_t affinity(IntentId intent, SlotId slot) const;

  /// As much of a frame as these labels can say. Of spans that overlap, the first in the frame is
  /// kept. An intent's own label holds if no other label that holds names the intent.
  Marks marks_of(const std::vector<Clause>& frame, int tokens) const;

 private:
  std::vector<Meaning> spans_;
  std::vector<Meaning> utterances_;
  std::map<Meaning, int> span_numbers_;
  std::map<Meaning, int> utterance_numbers_;
  std::map<Meaning, std::int64_t> affinities_;
};

/// What LabelCount describes, for the frames of the training rows.
std::vector<LabelCount> count_labels(std::span<const std::vector<Clause>> frames,
                                     const Inventory& inventory);

}  // namespace espalier

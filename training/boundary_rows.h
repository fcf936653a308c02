#pragma once

#include <random>
#include <vector>

#include "augment/compose.h"
#include "engine/boundaries/boundary_tagger.h"

namespace espalier {

/// Draws the rows that the boundary tagger learns from: single requests, and joins of them.
class BoundaryRows {
 public:
  /// Both must outlive it.
  BoundaryRows(const std::vector<Record>& rows, const Phrases& phrases);

  bool empty() const { return composer_.empty(); }

  /// Of the rows that `has_known_cuts`. It must not be empty.
  JoinedRow draw(std::mt19937_64& random) const;
  /// Any row that is no join, as one part. It must not be empty.
  JoinedRow draw_any(std::mt19937_64& random) const;

 private:
  std::vector<const Record*> all_;
  std::vector<const Record*> singles_;
  std::vector<const Record*> out_of_scope_;
  Composer composer_;
};

/// Whether the intents of a located row make one request, so far as their spans show.
bool is_one_request(const Record& row);

/// Whether it is known to be one request: it was made as one, or its spans show it to be.
bool has_known_cuts(const Record& row);

/// A tag for each token of `utterance`, whose requests stand at `parts`.
std::vector<BoundaryTag> boundary_tags(const Utterance& utterance, std::span<const Offsets> parts);

}  // namespace espalier

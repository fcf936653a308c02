#pragma once

#include <any>
#include <array>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "espalier/native/layers.h"
#include "grammar/value_rules.h"
#include "model/model_info.h"
#include "text/utterance.h"

namespace espalier {

/// What a token is to the requests of its utterance.
enum class BoundaryTag : std::uint8_t { begin, inside, connective };
inline constexpr int boundary_tag_count = 3;

/// One token's log-probability for each BoundaryTag.
using BoundaryScores = std::array<float, boundary_tag_count>;

/// What the boundary tagger reads of some utterances, whose N tokens come in turn.
struct TaggerInput {
  std::vector<native::Segment> texts;
  /// [N, features_per_token]
  std::vector<int> ids = {};
  /// [N]
  std::vector<int> evidence = {};
};

/// What it makes of each of those tokens.
struct TaggedTokens {
  /// `odds` may have no rows. Throws ModelError unless `logits` are finite.
  TaggedTokens(std::any of_lstm, native::ConstMatrix logits, native::ConstMatrix odds);

  /// The BiLSTM's, as the device that has them keeps them.
  std::any states;
  std::vector<BoundaryScores> boundaries;
  /// The log-odds that it is dressing. Empty if the tagger has not learnt that.
  std::vector<float> dressing;
};

/// The boundary tagger's input and sizes, which training and parsing share. Stored models depend on
/// all of them.
struct BoundaryLayout {
  /// The start of its weights' names in a model file.
  static constexpr std::string_view prefix = "boundaries.";
  static constexpr int features_per_token = 3;

  /// Throws Error for a bad option.
  explicit BoundaryLayout(const ModelInfo& info);

  /// Of the embedding table. The words come last, so that a vocabulary can grow.
  int rows() const { return affixes + static_cast<int>(vocabulary.size()); }

  bool has_sizes_of(const BoundaryLayout& other) const {
    return affixes == other.affixes && width == other.width;
  }

  /// The rows of that table whose sum stands for a token: its word, its first bytes and its last
  /// bytes. If `hidden`, its word counts as unknown.
  std::array<int, features_per_token> features(const Utterance& utterance, int token,
                                               bool hidden = false) const;

  /// It also adds a row of a second table, for the kinds of rule that match the token.
  static constexpr int evidence_rows = 2 << match_kind_count;
  /// Writes that row for each token of `spans` over `rows`, which are zeros.
  void write_evidence(const SpanTable& spans, std::span<int> rows) const;

  /// Adds an utterance, and what the rules match in it.
  void append(const Utterance& utterance, const SpanTable& spans, TaggerInput& input) const;

  Vocabulary vocabulary;
  int affixes;
  /// Of an embedding, and of each direction of the BiLSTM.
  int width;
  bool sees_rules;
};

/// Takes the boundary tagger's weights out of `weights`, and gives them without their prefix.
StoredTensors take_boundary_weights(StoredTensors& weights);

/// A small BiLSTM that finds where one request ends and the next begins, and the dressing around
/// them. It serves every encoder and back end. Threads may share one.
class BoundaryTagger {
 public:
  /// Throws ModelError if `weights` lack those of such a tagger. `stored` are the same, and tell
  /// whether it has learnt dressing and the rules' evidence.
  BoundaryTagger(const BoundaryLayout& layout, const native::Weights& weights,
                 const StoredTensors& stored);

  /// The states are a `native::Tensor`.
  TaggedTokens score(const TaggerInput& input) const;

 private:
  native::Embedding embedding_;
  native::BiLstm lstm_;
  native::Linear output_;
  std::optional<native::Linear> dressing_;
  std::optional<native::Embedding> evidence_;
};

}  // namespace espalier

// The Relanet of torch/relanet.cpp, for parsing without libtorch. Shapes name B texts, their N
// tokens together and a labels' width d.

#include <algorithm>
#include <limits>
#include <set>

#include "birgat/native/token_embedding.h"
#include "relanet/labels.h"
#include "relanet/native/blocks.h"

namespace espalier::relanet {
namespace {

/// [B, intents]. More than half the tokens vote for an intent just when this median is positive.
native::Tensor vote(const native::Tensor& logits, native::Segments texts) {
  native::Tensor medians(static_cast<int>(texts.size()), logits.columns);
  for (int text = 0; text < medians.rows; ++text) {
    const native::Tensor by_intent = transpose(logits.row_block(texts[text]));
    for (int intent = 0; intent < by_intent.rows; ++intent) {
      const std::span<float> votes = by_intent[intent];
      const auto middle = votes.begin() + (std::ssize(votes) / 2);
      std::ranges::nth_element(votes, middle, std::greater{});
      medians[text][intent] = *middle;
    }
  }
  return medians;
}

LabelGraph read_label_graph(const native::Weights& weights, int nodes) {
  const native::Tensor stored = weights.read("relations", {nodes, nodes});
  Relations relations;
  for (const float relation : std::span(stored.data, static_cast<std::size_t>(nodes) * nodes)) {
    if (relation < 0 || relation > relation_count) {
      throw ModelError("the model's label graph has a relation that does not exist");
    }
    relations.push_back(static_cast<std::int8_t>(relation));
  }
  return {relations, nodes};
}

/// Section 4.3.4: the label vectors of one text. Only those near its predictions are its own.
struct TextLabels {
  /// In increasing order, with a row of `vectors` for each.
  std::span<const std::int64_t> nodes;
  native::ConstMatrix vectors;
};

/// What one round of interaction predicts.
struct Predictions {
  /// [N]
  std::vector<int> tags;
  /// For each text, the nodes of its tags other than O and then of its intents, in order.
  std::vector<std::vector<int>> nodes;
};

class NativeRelanet final : public native::LabelEncoder {
 public:
  explicit NativeRelanet(const native::EncoderSetup& setup)
      : config_(setup.options),
        labels_(setup.options, setup.ontology.items, setup.ontology.edges, setup.label_counts),
        nodes_(labels_.families, static_cast<int>(labels_.utterance.size())),
        graph_(read_label_graph(setup.weights, nodes_.size())),
        words_(setup, setup.weights / "words", config_.width),
        encoder_(config_, setup.weights / "encoder"),
        intent_task_(config_, setup.weights / "intents", nodes_.intents(),
                     std::numeric_limits<int>::max()),
        slot_task_(config_, setup.weights / "slots", nodes_.tags(), config_.window) {
    const NativeHlgt hlgt(config_, setup.weights / "hlgt");
    shared_ =
        hlgt(setup.weights.read("labels.weight", {nodes_.size(), config_.width}), graph_.whole());
    shared_transposed_ = transpose(shared_);
    if (config_.dm_hlgt) {
      dm_hlgt_.emplace(config_, setup.weights / "dm_hlgt");
    }
  }

  std::vector<Label> span_labels() const override { return labels_.spans; }
  std::vector<Label> utterance_labels() const override { return labels_.utterance; }

  /// Section 4.3.
  native::Labelling encode(const native::TokenBatch& batch) const override {
    const native::Segments texts = batch.texts;
    native::Tensor intent_states = encoder_(words_(batch), texts);
    native::Tensor slot_states = intent_states;
    const auto nothing = native::Tensor::zeros(slot_states.rows, 2 * config_.width);
    Knowledge known{nothing, nothing};
    for (int round = 1;; ++round) {
      intent_states = intent_task_.interact(intent_states, known.for_intents, texts);
      slot_states = slot_task_.interact(slot_states, known.for_slots, texts);
      const native::Tensor intents = match(intent_task_.project(intent_states),
                                           {nodes_.tags(), nodes_.intents()}, known, texts);
      const native::Labelling scores{
          match(slot_task_.project(slot_states), {0, nodes_.tags()}, known, texts),
          vote(intents, texts)};
      if (round == config_.steps) {
        return scores;
      }
      known = knowledge_from(predict(scores, texts), texts);
    }
  }

 private:
  /// Section 4.3.5: what a round's predictions tell each task, [N, 2 d], and the label vectors that
  /// they have changed.
  struct Knowledge {
    native::Tensor for_intents;
    native::Tensor for_slots;
    Subgraphs near = {};
    /// A row for each node of `near`.
    native::Tensor adapted = {};

    TextLabels labels_of(int text) const {
      const auto own = std::ranges::equal_range(near.owners, text);
      const auto first = static_cast<int>(own.begin() - near.owners.begin());
      return {std::span(near.nodes).subspan(first, own.size()),
              adapted.row_block(first, static_cast<int>(own.size()))};
    }
  };

  /// [1, d]
  native::ConstMatrix vector_of(int node, const TextLabels& own) const {
    const auto found = std::ranges::lower_bound(own.nodes, node);
    return found != own.nodes.end() && *found == node
               ? own.vectors.row_block(static_cast<int>(found - own.nodes.begin()), 1)
               : native::ConstMatrix(shared_.row_block(node, 1));
  }

  /// The rest of equations 3 and 4: each token's score for each of a task's `nodes`.
  native::Tensor match(const native::Tensor& projected, native::Segment nodes,
                       const Knowledge& known, native::Segments texts) const {
    if (!config_.matching) {
      return projected;
    }
    native::Tensor scores =
        matmul(projected, shared_transposed_.column_block(nodes.first, nodes.count));
    for (int index = 0; const native::Segment text : texts) {
      const TextLabels own = known.labels_of(index++);
      if (own.nodes.empty()) {
        continue;
      }
      const native::Tensor own_scores = matmul(projected.row_block(text), transpose(own.vectors));
      for (int place = 0; place < own.vectors.rows; ++place) {
        if (const int label = own.nodes[place] - nodes.first; label >= 0 && label < nodes.count) {
          copy(own_scores.column_block(place, 1), scores.row_block(text).column_block(label, 1));
        }
      }
    }
    return scores;
  }

  Predictions predict(const native::Labelling& scores, native::Segments texts) const {
    Predictions predicted;
    for (int token = 0; token < scores.tags.rows; ++token) {
      const std::span<const float> tags = scores.tags[token];
      predicted.tags.push_back(static_cast<int>(std::ranges::max_element(tags) - tags.begin()));
    }
    for (int index = 0; const auto [first, count] : texts) {
      std::set<int> nodes(predicted.tags.begin() + first, predicted.tags.begin() + first + count);
      nodes.erase(0);  // O is no slot.
      for (int intent = 0; const float logit : scores.utterance[index++]) {
        if (logit > 0) {
          nodes.insert(nodes_.intent(intent));
        }
        ++intent;
      }
      predicted.nodes.emplace_back(nodes.begin(), nodes.end());
    }
    return predicted;
  }

  Knowledge knowledge_from(const Predictions& predicted, native::Segments texts) const {
    const int width = config_.width;
    const auto tokens = static_cast<int>(predicted.tags.size());
    Knowledge known{native::Tensor::zeros(tokens, 2 * width), native::Tensor(tokens, 2 * width)};
    if (dm_hlgt_) {
      known.near = graph_.around(predicted.nodes);
      known.adapted = (*dm_hlgt_)(shared_, known.near);
      add(gather(shared_, std::vector<int>(known.near.nodes.begin(), known.near.nodes.end())),
          known.adapted);
    }
    // Both tasks are told the sum of the intents. One is told that of the slots, and the other each
    // token's own tag.
    for (int index = 0; const native::Segment text : texts) {
      const TextLabels own = known.labels_of(index);
      const native::Matrix sums = known.for_intents.row_block(text);
      for (const int node : predicted.nodes[index++]) {
        add(vector_of(node, own), sums.column_block(node < nodes_.tags() ? width : 0, width));
      }
      copy(sums.column_block(0, width), known.for_slots.row_block(text).column_block(0, width));
      for (int token = text.first; token < text.first + text.count; ++token) {
        copy(vector_of(predicted.tags[token], own),
             known.for_slots.row_block(token, 1).column_block(width, width));
      }
    }
    return known;
  }

  Config config_;
  Labels labels_;
  LabelNodes nodes_;
  LabelGraph graph_;
  birgat::NativeTokenEmbedding words_;
  NativeSemanticsEncoder encoder_;
  NativeTask intent_task_;
  NativeTask slot_task_;
  std::optional<NativeHlgt> dm_hlgt_;
  /// [nodes, d]: the label vectors before any utterance changes them.
  native::Tensor shared_;
  native::Tensor shared_transposed_;
};

}  // namespace
}  // namespace espalier::relanet

const espalier::native::PluginDescriptor* espalier_native_plugin() {
  using namespace espalier;
  static constexpr native::PluginDescriptor descriptor{
      .name = relanet::name,
      .help = relanet::help,
      .weights_version = relanet::weights_version,
      .options = relanet::options,
      .presets = relanet::presets,
      .create = [](const native::EncoderSetup& setup) -> std::unique_ptr<native::Encoder> {
        return std::make_unique<relanet::NativeRelanet>(setup);
      },
  };
  return &descriptor;
}

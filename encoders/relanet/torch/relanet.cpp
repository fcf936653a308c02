#include "birgat/torch/token_embedding.h"
#include "espalier/plugin.h"
#include "relanet/labels.h"
#include "relanet/torch/blocks.h"
#include "relanet/torch/rounds.h"

namespace espalier::relanet {
namespace {

/// One for each node of the label graph, in its order.
std::vector<std::string> node_keys(const Labels& labels, const OntologyGraph& ontology) {
  std::vector<std::string> all = {"O"};
  for (const Label& label : labels.spans) {
    all.insert(all.end(), {'B' + ontology.key_of(label), 'I' + ontology.key_of(label)});
  }
  for (const Label& label : labels.utterance) {
    all.push_back(ontology.key_of(label));
  }
  for (const std::string& family : labels.families) {
    if (!family.empty() && std::ranges::find(all, family) == all.end()) {
      all.push_back(family);
    }
  }
  return all;
}

torch::Tensor padding_of(const TokenBatch& batch) {
  return torch::arange(batch.ids.size(1), batch.lengths.options()) >= batch.lengths.unsqueeze(1);
}

class Relanet final : public LabelEncoder {
 public:
  explicit Relanet(const EncoderSetup& setup)
      : options_(setup.options),
        config_(setup.options),
        labels_(setup.options, setup.ontology.items, setup.ontology.edges, setup.label_counts),
        nodes_(labels_.families, static_cast<int>(labels_.utterance.size())) {
    words_ = register_module("words", birgat::TokenEmbedding(setup, config_.width));
    encoder_ =
        register_module("encoder", SemanticsEncoder(config_.width, config_.hidden, config_.heads));
    intent_task_ = register_module("intents", Task(config_, nodes_.intents()));
    slot_task_ = register_module("slots", Task(config_, nodes_.tags()));
    embeddings_ = register_module("labels", torch::nn::Embedding(nodes_.size(), config_.width));
    hlgt_ = register_module("hlgt", Hlgt(config_.width, config_.hlgt_layers));
    if (config_.dm_hlgt) {
      dm_hlgt_ = register_module("dm_hlgt", Hlgt(config_.width, config_.hlgt_layers));
    }
    relations_ = register_buffer("relations", torch::zeros({nodes_.size(), nodes_.size()}));
  }

  std::vector<Label> span_labels() const override { return labels_.spans; }
  std::vector<Label> utterance_labels() const override { return labels_.utterance; }

  void study(std::span<const RowLabels> rows) override {
    Relations relations(relations_.numel(), no_relation);
    if (options_.flag("stat_dep")) {
      std::vector<std::vector<int>> nodes;
      for (const auto& [spans, utterance] : rows) {
        auto own = std::back_inserter(nodes.emplace_back());
        std::ranges::transform(spans, own, LabelNodes::begin);
        std::ranges::transform(utterance, own, [&](int label) { return nodes_.intent(label); });
      }
      nodes_.relate_by_statistics(nodes, options_.number("weak", 0, 1),
                                  options_.number("strong", 0, 1), relations);
    }
    if (options_.flag("hierarchy")) {
      nodes_.relate_by_hierarchy(relations);
    }
    const auto kinds = torch::from_blob(relations.data(), relations_.sizes(), torch::kChar);
    relations_.copy_(options_.flag("relation") ? kinds : kinds.clamp_max(1));
  }

  std::any prepare(const OntologyGraph& /*ontology*/) const override {
    const auto kinds = relations_.to(torch::kCPU, torch::kChar);
    LabelGraph graph(std::span(kinds.const_data_ptr<std::int8_t>(), kinds.numel()), nodes_.size());
    const auto labels = hlgt_->forward(embeddings_->weight, graph.whole());
    return Prepared{std::move(graph), labels};
  }

  Labelling encode(const TokenBatch& batch, const std::any& prepared) const override {
    const Round last = run(batch, std::any_cast<const Prepared&>(prepared)).back();
    return {last.tags, vote(last.intents, padding_of(batch))};
  }

  torch::Tensor loss(const TokenBatch& batch, const std::any& prepared,
                     const GoldLabels& gold) const override {
    return objective(run(batch, std::any_cast<const Prepared&>(prepared)), gold);
  }

  std::vector<RowKeys> row_keys(const OntologyGraph& ontology) const override {
    const std::vector<std::string> keys = node_keys(labels_, ontology);
    std::vector<RowKeys> all = words_->row_keys(ontology);
    all.insert(all.end(), {{embeddings_->weight, keys}, {relations_, keys}, {relations_, keys, 1}});
    slot_task_->add_row_keys(std::span(keys).first(nodes_.tags()), all);
    intent_task_->add_row_keys(std::span(keys).subspan(nodes_.tags(), nodes_.intents()), all);
    return all;
  }

 private:
  struct Prepared {
    LabelGraph graph;
    /// [nodes, d]
    torch::Tensor labels;
  };

  /// Section 4.3.5: what a round's predictions tell each task, [B, n, 2 d], and the label vectors
  /// [B, nodes, d] for the next round. Before the first there are only the shared [nodes, d].
  struct Knowledge {
    torch::Tensor for_intents;
    torch::Tensor for_slots;
    torch::Tensor labels;
  };

  torch::Tensor tags_among(const torch::Tensor& labels) const {
    return labels.narrow(-2, 0, nodes_.tags());
  }
  torch::Tensor intents_among(const torch::Tensor& labels) const {
    return labels.narrow(-2, nodes_.tags(), nodes_.intents());
  }

  /// Section 4.3.
  std::vector<Round> run(const TokenBatch& batch, const Prepared& prepared) const {
    const auto words = layers::dropout(words_->forward(batch), config_.dropout, is_training());
    auto intent_states = encoder_->forward(words, batch.lengths);
    auto slot_states = intent_states;

    // Padding attends to itself, so that its softmax is over something.
    const auto positions = torch::arange(words.size(1), batch.lengths.options());
    const auto distances = (positions - positions.unsqueeze(1)).abs();
    const auto global = padding_of(batch).unsqueeze(1).unsqueeze(1).logical_and(distances > 0);
    const auto local = global.logical_or(distances > config_.window);

    const auto nothing = words.new_zeros({words.size(0), words.size(1), 2 * words.size(2)});
    Knowledge known{nothing, nothing, prepared.labels};
    std::vector<Round> rounds;
    while (std::ssize(rounds) < config_.steps) {
      if (!rounds.empty()) {
        known = knowledge_from(rounds.back(), batch, prepared);
      }
      intent_states =
          intent_task_->interact(intent_states, known.for_intents, batch.lengths, global);
      slot_states = slot_task_->interact(slot_states, known.for_slots, batch.lengths, local);
      rounds.push_back({slot_task_->decode(slot_states, tags_among(known.labels)),
                        intent_task_->decode(intent_states, intents_among(known.labels))});
    }
    return rounds;
  }

  Knowledge knowledge_from(const Round& round, const TokenBatch& batch,
                           const Prepared& prepared) const {
    const auto padding = padding_of(batch);
    const auto tags = round.tags.argmax(2).masked_fill(padding, 0);
    const auto intents = vote(round.intents.detach(), padding) > 0;
    const auto slots = intents.new_zeros({tags.size(0), nodes_.tags()}).scatter_(1, tags, 1);
    slots.select(1, 0).zero_();  // O is no slot.

    const auto labels = adapt(prepared, torch::cat({slots, intents}, 1));
    const auto sum_of = [&](const torch::Tensor& chosen, const torch::Tensor& vectors) {
      return layers::matmul(chosen.to(torch::kFloat).unsqueeze(1), vectors)
          .expand({-1, tags.size(1), -1});
    };
    const auto all_intents = sum_of(intents, intents_among(labels));
    const auto own_tags = labels.gather(1, tags.unsqueeze(2).expand({-1, -1, labels.size(2)}));
    return {torch::cat({all_intents, sum_of(slots, tags_among(labels))}, 2),
            torch::cat({all_intents, own_tags}, 2), labels};
  }

  /// Section 4.3.4: [B, nodes, d]. `chosen` marks each utterance's tags and intents.
  torch::Tensor adapt(const Prepared& prepared, const torch::Tensor& chosen) const {
    auto shared = prepared.labels.expand({chosen.size(0), -1, -1});
    const auto pairs = chosen.cpu().nonzero();
    if (!dm_hlgt_ || pairs.size(0) == 0) {
      return shared;
    }
    std::vector<std::vector<int>> centres(chosen.size(0));
    const auto pair = pairs.accessor<std::int64_t, 2>();
    for (std::int64_t at = 0; at < pair.size(0); ++at) {
      centres[pair[at][0]].push_back(static_cast<int>(pair[at][1]));
    }
    const Subgraphs graph = prepared.graph.around(centres);
    const auto rows = (torch::tensor(graph.owners) * nodes_.size()) + torch::tensor(graph.nodes);
    const auto updates = dm_hlgt_->forward(prepared.labels, graph);
    return shared.flatten(0, 1)
        .index_add(0, layers::send(rows, chosen.device()), updates)
        .view(shared.sizes());
  }

  Options options_;
  Config config_;
  Labels labels_;
  LabelNodes nodes_;
  birgat::TokenEmbedding words_ = nullptr;
  SemanticsEncoder encoder_ = nullptr;
  Task intent_task_ = nullptr;
  Task slot_task_ = nullptr;
  torch::nn::Embedding embeddings_ = nullptr;
  Hlgt hlgt_ = nullptr;
  Hlgt dm_hlgt_ = nullptr;
  /// [nodes, nodes], as Relations has them.
  torch::Tensor relations_;
};

}  // namespace
}  // namespace espalier::relanet

const espalier::PluginDescriptor* espalier_plugin() {
  using namespace espalier;
  static constexpr PluginDescriptor descriptor{
      .name = relanet::name,
      .help = relanet::help,
      .weights_version = relanet::weights_version,
      .options = relanet::options,
      .presets = relanet::presets,
      .create = [](const EncoderSetup& setup) -> std::shared_ptr<Encoder> {
        return std::make_shared<relanet::Relanet>(setup);
      },
      .reads_pretrained = true,
  };
  return &descriptor;
}

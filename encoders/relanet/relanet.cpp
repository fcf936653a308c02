// "Group is better than individual: Exploiting Label Topologies and Label Relations for Joint
// Multiple Intent Detection and Slot Filling" (Xing and Tsang, EMNLP 2022). Section, table and
// equation numbers in this folder are that paper's.

#include <map>

#include "birgat/token_embedding.h"
#include "blocks.h"
#include "espalier/plugin.h"
#include "rounds.h"

namespace espalier::relanet {
namespace {

constexpr auto options = std::to_array<OptionSpec>({
    {"width", "128", "the size of a word's and a label's vector"},
    {"hidden", "128", "the size of a hidden state"},
    {"layers", "2", "layers of each graph network"},
    {"steps", "2", "rounds of interaction between the two tasks"},
    {"window", "2", "how far to each side the local GAT sees"},
    {"weak", "0.4", "the conditional probability from which one label depends on another"},
    {"strong", "0.9", "the one from which it depends strongly"},
    {"label_count", "5", "how often an implied value must occur in training to get a label"},
    {"affixes", "4096", "hash buckets for prefixes and suffixes"},
    {"pairs", "8192", "hash buckets for pairs of words"},
    {"stat_dep", "true", "whether the label graph has statistical edges"},
    {"hierarchy", "true", "whether it has edges between B, I and pseudo slots"},
    {"relation", "true", "whether its edges are of twelve kinds, rather than one"},
    {"matching", "true", "whether decoders match label vectors, rather than being linear"},
    {"gats", "true", "whether the global and the local GAT are there"},
    {"dm_hlgt", "true", "whether label vectors adapt to each utterance's predictions"},
});

constexpr auto presets = std::to_array<Preset>({
    {"fast", "narrower, and trained with Muon", "batch=32 dropout=0.2 learning_rate=3e-3"},
    {"paper", "the sizes and optimiser of section 5.1, for MixATIS",
     "hidden=200 batch=16 dropout=0.4 optimizer=adamw learning_rate=1e-3 embedding_rate=1e-3 "
     "weight_decay=0"},
});

/// The paper's labels name no domain and tie no slot to an intent.
struct Labels {
  explicit Labels(const EncoderSetup& setup) {
    using enum OntologyGraph::Kind;
    const auto& items = setup.ontology.items;
    for (const auto& [parent, child] : setup.ontology.edges) {
      if (items[child].kind == intent) {
        utterance.push_back({.intent = child});
      } else if (items[parent].kind == domain) {
        const std::string& name = items[child].name;
        const std::size_t dot = name.find('.');
        spans.push_back({.slot = child});
        families.push_back(dot == name.npos ? "" : items[parent].key + name.substr(0, dot + 1));
      }
    }
    std::map<Label, std::int64_t> implied;
    for (const auto& [label, count] : setup.label_counts) {
      implied[{.slot = label.slot, .value = label.value}] += count;
    }
    for (const auto& [label, count] : implied) {
      if (label.value && count >= setup.options.integer("label_count", 1, 1 << 20)) {
        utterance.push_back(label);
      }
    }
  }

  /// One for each node of the label graph, in its order.
  std::vector<std::string> keys(const OntologyGraph& ontology) const {
    std::vector<std::string> all = {"O"};
    for (const Label& label : spans) {
      all.insert(all.end(), {'B' + ontology.key_of(label), 'I' + ontology.key_of(label)});
    }
    for (const Label& label : utterance) {
      all.push_back(ontology.key_of(label));
    }
    for (const std::string& family : families) {
      if (!family.empty() && std::ranges::find(all, family) == all.end()) {
        all.push_back(family);
      }
    }
    return all;
  }

  std::vector<Label> spans;
  std::vector<Label> utterance;
  /// For each span label, its domain and what its name has before a dot.
  std::vector<std::string> families;
};

torch::Tensor padding_of(const TokenBatch& batch) {
  return torch::arange(batch.ids.size(1), batch.lengths.options()) >= batch.lengths.unsqueeze(1);
}

class Relanet final : public LabelEncoder {
 public:
  explicit Relanet(const EncoderSetup& setup)
      : options_(setup.options),
        labels_(setup),
        nodes_(labels_.families, static_cast<int>(labels_.utterance.size())),
        steps_(options_.integer("steps", 1, 8)),
        window_(options_.integer("window", 0, 512)),
        dropout_(options_.number("dropout", 0, 0.9)) {
    const std::int64_t depth = options_.integer("layers", 1, 8);
    const TaskImpl::Sizes sizes{
        options_.integer("width", 2, 2048), options_.integer("hidden", 2, 2048),
        options_.integer("heads", 1, 64),   options_.flag("gats") ? depth : 0,
        options_.flag("matching"),          dropout_};
    words_ = register_module("words", birgat::TokenEmbedding(setup, sizes.width));
    encoder_ = register_module("encoder", SemanticsEncoder(sizes.width, sizes.hidden, sizes.heads));
    intent_task_ = register_module("intents", Task(sizes, nodes_.intents()));
    slot_task_ = register_module("slots", Task(sizes, nodes_.tags()));
    embeddings_ = register_module("labels", torch::nn::Embedding(nodes_.size(), sizes.width));
    hlgt_ = register_module("hlgt", Hlgt(sizes.width, depth));
    if (options_.flag("dm_hlgt")) {
      dm_hlgt_ = register_module("dm_hlgt", Hlgt(sizes.width, depth));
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
    const std::vector<std::string> keys = labels_.keys(ontology);
    std::vector<RowKeys> all = {
        words_->row_keys(), {embeddings_->weight, keys}, {relations_, keys}, {relations_, keys, 1}};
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
    const auto words = layers::dropout(words_->forward(batch), dropout_, is_training());
    auto intent_states = encoder_->forward(words, batch.lengths);
    auto slot_states = intent_states;

    // Padding attends to itself, so that its softmax is over something.
    const auto positions = torch::arange(words.size(1), batch.lengths.options());
    const auto distances = (positions - positions.unsqueeze(1)).abs();
    const auto global = padding_of(batch).unsqueeze(1).unsqueeze(1).logical_and(distances > 0);
    const auto local = global.logical_or(distances > window_);

    const auto nothing = words.new_zeros({words.size(0), words.size(1), 2 * words.size(2)});
    Knowledge known{nothing, nothing, prepared.labels};
    std::vector<Round> rounds;
    while (std::ssize(rounds) < steps_) {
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
        .index_add(0, rows.to(chosen.device()), updates)
        .view(shared.sizes());
  }

  Options options_;
  Labels labels_;
  LabelNodes nodes_;
  std::int64_t steps_;
  std::int64_t window_;
  double dropout_;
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
      .name = "relanet",
      .help =
          "a tagger and an intent classifier that share a graph of labels (Xing and Tsang 2022)",
      .options = relanet::options,
      .presets = relanet::presets,
      .create = [](const EncoderSetup& setup) -> std::shared_ptr<Encoder> {
        return std::make_shared<relanet::Relanet>(setup);
      },
      .reads_pretrained = true,
  };
  return &descriptor;
}

// The encoder of "A BiRGAT Model for Multi-intent Spoken Language Understanding with Hierarchical
// Semantic Frames" (Xu et al., ICASSP 2024). Section numbers in this folder are that paper's.

#pragma once

#include <array>

#include "espalier/options.h"

namespace espalier::birgat {

inline constexpr const char* name = "birgat";
inline constexpr const char* help =
    "dual relational graph attention over the tokens and the ontology (Xu et al. 2024)";
inline constexpr std::uint32_t weights_version = 1;

inline constexpr auto options = std::to_array<OptionSpec>({
    {"width", "128", "the size of every vector"},
    {"layers", "2", "encoder layers"},
    {"items", "both", "an item's first vector: from its words, learnt, or both"},
    {"item_dropout", "0", "with both, how often training hides an item's learnt vector"},
    {"graph", "rgat", "attention among items: none (all to all), gat or rgat"},
    {"cross", "one-way", "cross-attention: none, one-way (tokens read items) or dual"},
    {"lstm", "true", "whether a BiLSTM reads the tokens before the first layer"},
    {"affixes", "4096", "hash buckets for prefixes and suffixes"},
    {"pairs", "8192", "hash buckets for pairs of words"},
});

inline constexpr auto presets = std::to_array<Preset>({
    {"fast", "narrow, and the ontology is encoded once rather than for each utterance", ""},
    {"paper", "the sizes and training of section 4.2, with dual cross-attention",
     "width=256 heads=8 feed_forward=4 items=words cross=dual lstm=false dropout=0.2 batch=20 "
     "optimizer=adamw learning_rate=5e-4 embedding_rate=5e-4 weight_decay=1e-4 warmup=0.1 clip=5"},
});

/// Table 3's GNN column: how items attend to each other.
enum class Graph {
  none,  ///< All to all.
  gat,   ///< Along the ontology's edges.
  rgat,  ///< Along its edges, with a vector for each kind of edge.
};

inline Graph graph_named(const std::string& given) {
  if (given == "none") {
    return Graph::none;
  }
  return given == "gat" ? Graph::gat : Graph::rgat;
}

/// The options, checked.
struct Config {
  /// Throws Error.
  explicit Config(const Options& given)
      : width(given.integer("width", 2, 2048)),
        heads(given.integer("heads", 1, 64)),
        inner_width(given.integer("feed_forward", 1, 16) * width),
        layers(given.integer("layers", 1, 24)),
        dropout(given.number("dropout", 0, 0.9)),
        lstm(given.flag("lstm")),
        crosses(given.choice("cross", "none|one-way|dual") != "none"),
        dual(given.choice("cross", "none|one-way|dual") == "dual"),
        items_from_words(given.choice("items", "words|learnt|both") != "learnt"),
        items_learnt(given.choice("items", "words|learnt|both") != "words"),
        item_dropout(given.number("item_dropout", 0, 1)),
        graph(graph_named(given.choice("graph", "none|gat|rgat"))) {}

  int width;
  int heads;
  int inner_width;
  int layers;
  double dropout;
  bool lstm;
  /// Whether tokens attend to items, and whether items attend to tokens too.
  bool crosses;
  bool dual;
  /// An item's first vector is the sum of what its words give and of a vector of its own.
  bool items_from_words;
  bool items_learnt;
  double item_dropout;
  Graph graph;
};

}  // namespace espalier::birgat

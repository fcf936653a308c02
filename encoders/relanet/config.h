// "Group is better than individual: Exploiting Label Topologies and Label Relations for Joint
// Multiple Intent Detection and Slot Filling" (Xing and Tsang, EMNLP 2022). Section, table and
// equation numbers in this folder are that paper's.

#pragma once

#include <array>

#include "espalier/options.h"

namespace espalier::relanet {

inline constexpr const char* name = "relanet";
inline constexpr const char* help =
    "a tagger and an intent classifier that share a graph of labels (Xing and Tsang 2022)";
inline constexpr std::uint32_t weights_version = 1;

inline constexpr auto options = std::to_array<OptionSpec>({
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

inline constexpr auto presets = std::to_array<Preset>({
    {"fast", "narrower, and trained with Muon", "batch=32 dropout=0.2 learning_rate=3e-3"},
    {"paper", "the sizes and optimiser of section 5.1, for MixATIS",
     "hidden=200 batch=16 dropout=0.4 optimizer=adamw learning_rate=1e-3 embedding_rate=1e-3 "
     "weight_decay=0"},
});

/// The slope of every leaky ReLU below zero.
inline constexpr double leak = 0.2;

/// The options that shape the network, checked.
struct Config {
  /// Throws Error.
  explicit Config(const Options& given)
      : width(given.integer("width", 2, 2048)),
        hidden(given.integer("hidden", 2, 2048)),
        heads(given.integer("heads", 1, 64)),
        hlgt_layers(given.integer("layers", 1, 8)),
        gat_layers(given.flag("gats") ? hlgt_layers : 0),
        steps(given.integer("steps", 1, 8)),
        window(given.integer("window", 0, 512)),
        dropout(given.number("dropout", 0, 0.9)),
        matching(given.flag("matching")),
        dm_hlgt(given.flag("dm_hlgt")) {}

  int width;
  int hidden;
  int heads;
  int hlgt_layers;
  int gat_layers;
  int steps;
  int window;
  double dropout;
  /// Otherwise the decoders are linear.
  bool matching;
  bool dm_hlgt;
};

}  // namespace espalier::relanet

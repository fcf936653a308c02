#include "birgat/config.h"

namespace espalier::birgat {
namespace {

Graph graph_named(const std::string& given) {
  if (given == "none") {
    return Graph::none;
  }
  return given == "gat" ? Graph::gat : Graph::rgat;
}

}  // namespace

Config::Config(const Options& given)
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

}  // namespace espalier::birgat

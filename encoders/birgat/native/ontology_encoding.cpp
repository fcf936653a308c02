#include "birgat/native/encoder.h"
#include "birgat/relations.h"

namespace espalier::birgat {
namespace {

native::Tensor read_names(const native::OntologyGraph& ontology, int width,
                          const native::Weights& weights, const NativeTokenEmbedding& embedding) {
  // The first word says what kind of item this is, and carries its description.
  std::vector<int> kinds;
  kinds.reserve(ontology.items.size());
  for (const OntologyItem& item : ontology.items) {
    kinds.push_back(static_cast<int>(item.kind));
  }
  const native::Tensor first_words =
      gather(weights.read("kinds.weight", {item_kind_count, width}), kinds);
  add(mean(embedding(ontology.descriptions), ontology.descriptions.texts), first_words);

  const native::Tensor names = embedding(ontology.names);
  const native::Tensor words(first_words.rows + names.rows, width);
  std::vector<native::Segment> texts;
  for (int item = 0; const native::Segment own : ontology.names.texts) {
    const int first = own.first + item;
    copy(first_words.row_block(item++, 1), words.row_block(first, 1));
    copy(names.row_block(own), words.row_block(first + 1, own.count));
    texts.push_back({first, 1 + own.count});
  }
  const native::BiLstm reader(weights / "reader", width, width);
  return native::BiLstm::final_states(reader(words, texts), texts);
}

}  // namespace

native::Tensor encode_ontology(const native::OntologyGraph& ontology, const Config& config,
                               const native::Weights& weights,
                               const NativeTokenEmbedding& embedding) {
  const native::Norm norm(weights / "norm", config.width);
  const native::Tensor own =
      config.items_learnt ? weights.read("own.weight", {std::ssize(ontology.items), config.width})
                          : native::Tensor();
  return config.items_from_words ? norm(read_names(ontology, config.width, weights, embedding), own)
                                 : norm(own);
}

}  // namespace espalier::birgat

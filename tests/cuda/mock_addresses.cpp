#include "cuda/mock_addresses.h"

namespace espalier::test {
namespace {

struct Opener {
  MockAccess& access;

  void all(const auto&... parts) const { ((*this)(parts), ...); }

  void operator()(const void* address) const {
    if (address != nullptr) {
      access.open(address);
    }
  }

  void operator()(cuda::Rows rows) const { all(rows.first); }
  void operator()(const cuda::LinearView& layer) const { all(layer.weight, layer.bias); }
  void operator()(const cuda::NormView& norm) const { all(norm.weight, norm.bias); }
  void operator()(const cuda::BagsView& bags) const { all(bags.runs, bags.rows); }
  void operator()(const cuda::BiLstmView& lstm) const {
    all(lstm.input, lstm.recurrent[0], lstm.recurrent[1]);
  }

  /// All tables are in one allocation. One on the host would be readable, so each is looked up.
  void operator()(std::span<const Masks> batch) const {
    all(batch.data());
    for (const Masks& masks : batch) {
      for (const auto& [grammar, spans] : {masks.support, masks.choice}) {
        all(grammar.intents, grammar.fields, grammar.implied, spans.token_rows, spans.rules,
            spans.matches);
      }
    }
  }

  void operator()(const cuda::LstmKernel& in) const {
    all(in.lengths, in.recurrent, in.gates, in.cells, in.states, in.gate_gradients,
        in.cell_gradients);
  }

  void operator()(const cuda::ProductKernel& in) const { all(in.layer, in.x, in.out); }

  void operator()(const cuda::TaggerKernel& in) const {
    all(in.weights.table, in.weights.evidence, in.weights.lstm, in.weights.output, in.texts, in.ids,
        in.evidence, in.states, in.logits, in.gates, in.carried);
  }

  void operator()(const cuda::DraftKernel& in) const {
    const cuda::DrafterView& own = in.weights;
    all(own.request, own.token, own.next, own.places, own.previous, own.intents, own.tags.weight,
        own.tags.bias, own.implied.weight, own.implied.bias);
    all(in.requests, std::span(in.masks, in.groups.count), in.states, in.drafts, in.tags,
        in.implied, in.tokens, in.wholes, in.contexts, in.hidden, in.logits);
  }

  void operator()(const cuda::EncoderKernel& in) const {
    const cuda::TransformerView& own = in.weights;
    all(own.table, own.no_subword, own.norm, own.reader, own.distances, own.layers);
    for (const cuda::TransformerLayerView& layer : std::span(own.layers, own.layer_count)) {
      all(layer.self_input, layer.self_output, layer.self_norm, layer.items, layer.cross_query,
          layer.cross_output, layer.cross_norm, layer.expand, layer.contract, layer.feed_norm);
    }
    all(in.texts, in.features, in.subwords, in.subword_vectors, in.x, in.own_texts, in.narrow,
        in.wide, in.carried, in.scores);
  }

  void operator()(const LadderModel& model) const { all(model.logits, model.gates); }

  void operator()(const cuda::DeviceDecoder& decoder) const {
    const auto& [own, encoded, scratch, places] = decoder;
    all(own.self_norm, own.cross_norm, own.feed_norm, own.state_norm, own.self_input,
        own.self_output, own.cross_query, own.cross_output, own.expand, own.contract, own.choices,
        own.copy_marks, own.self_bias, own.cross_bias, own.copy_bias);
    all(encoded.texts, encoded.tokens, encoded.projected, encoded.items, encoded.fixed_inputs,
        encoded.fixed_contexts, encoded.fixed_keys);
    all(scratch.cache, scratch.ancestors, scratch.state, scratch.narrow, scratch.wide,
        scratch.scores, places);
  }

  template <typename Model>
  void operator()(const cuda::SearchKernel<Model>& kernel) const {
    const cuda::SearchArguments& in = kernel.arguments;
    all(std::span(in.masks, in.groups.count), in.beams, in.candidates, in.branches, in.trails,
        in.finished, in.endings, kernel.model);
  }
};

}  // namespace

void open_addresses(const AnyKernel& kernel, MockAccess& access) {
  kernel.visit(Opener{access});
}

}  // namespace espalier::test

#include "tensor/device_encoder.h"

namespace espalier {
namespace {

void require(bool holds, const char* what) {
  if (!holds) {
    throw PluginError(std::string("the encoder's Transformer needs ") + what);
  }
}

/// The kernel checks no bounds, and a fault there would end all use of the GPU.
Transformer checked(Transformer whole, const Model& model) {
  const std::int64_t width = model.network().gate->weight.size(1);
  const auto has_shape = [](const torch::Tensor& x, torch::IntArrayRef shape) {
    return x.defined() && x.sizes() == shape;
  };
  const auto is_norm = [&](const layers::Norm& norm) {
    return norm && has_shape(norm->weight, {width});
  };
  require(whole.rows_of && is_norm(whole.norm) && whole.table.defined() &&
              has_shape(whole.table, {whole.table.size(0), width}),
          "rows_of, and a table and a norm of its width");
  require(whole.pretrained
              ? model.language_model() != nullptr &&
                    has_shape(whole.pretrained->weight, {width, model.language_model()->width()})
              : model.language_model() == nullptr,
          "a layer for pretrained vectors just if there are any");
  require(!whole.reader || has_shape(whole.reader->named_parameters()["forwards_input.weight"],
                                     {2 * width, width}),
          "a reader that keeps its width");
  require(!whole.stack.empty() && whole.stack.front().self, "a layer");
  const std::int64_t heads = whole.stack.front().self->heads;
  require(whole.distances.defined() && whole.distances.size(0) % 2 == 1 &&
              has_shape(whole.distances, {whole.distances.size(0), width / heads}),
          "an odd number of distances, each of a head's width");
  const auto is_attention = [&](const layers::Attention& layer) {
    return layer && layer->heads == heads && has_shape(layer->query->weight, {width, width});
  };
  std::int64_t items = 0;
  for (const Transformer::Layer& layer : whole.stack) {
    require(is_attention(layer.self) && is_norm(layer.self_norm) && is_norm(layer.feed_norm) &&
                layer.expand && layer.contract && layer.expand->weight.size(1) == width &&
                has_shape(layer.contract->weight, {width, layer.expand->weight.size(0)}),
            "layers of one width and one number of heads");
    items =
        items == 0 && layer.cross && layer.items.keys.defined() ? layer.items.keys.size(-1) : items;
    require(!layer.cross || (is_attention(layer.cross) && is_norm(layer.cross_norm) &&
                             has_shape(layer.items.keys, {1, heads, width / heads, items}) &&
                             has_shape(layer.items.values, {1, heads, items, width / heads})),
            "as many items for each layer that attends to any");
  }
  return whole;
}

void check_bags(const Bags& bags, std::size_t tokens, std::int64_t table_rows) {
  const auto is_run = [&](native::Segment run) {
    return run.first >= 0 && run.count >= 0 && run.count <= std::ssize(bags.rows) - run.first;
  };
  const auto is_row = [&](int row) { return row >= 0 && row < table_rows; };
  require(bags.runs.size() == tokens && std::ranges::all_of(bags.runs, is_run) &&
              std::ranges::all_of(bags.rows, is_row),
          "a run of its table's rows for each token");
}

cuda::NormView view_of(const layers::Norm& norm, cuda::DeviceMemory& memory) {
  return memory.norm(norm->weight, norm->bias, norm->epsilon());
}

cuda::TransformerLayerView view_of(const Transformer::Layer& layer, cuda::DeviceMemory& memory) {
  cuda::TransformerLayerView view{.self_input = memory.queries(layer.self, /*keys_values=*/true),
                                  .self_output = memory.linear(layer.self->output),
                                  .self_norm = view_of(layer.self_norm, memory),
                                  .expand = memory.linear(layer.expand),
                                  .contract = memory.linear(layer.contract),
                                  .feed_norm = view_of(layer.feed_norm, memory)};
  if (layer.cross) {
    view.items = memory.rows(torch::cat({layer.items.keys[0].permute({2, 0, 1}).flatten(1),
                                         layer.items.values[0].transpose(0, 1).flatten(1)},
                                        1));
    view.cross_query = memory.queries(layer.cross, /*keys_values=*/false);
    view.cross_output = memory.linear(layer.cross->output);
    view.cross_norm = view_of(layer.cross_norm, memory);
  }
  return view;
}

}  // namespace

DeviceEncoder::DeviceEncoder(const cuda::Accelerator& accelerator, const Model& model,
                             Transformer transformer, bool bf16)
    : accelerator_(accelerator),
      model_(model),
      transformer_(checked(std::move(transformer), model)),
      memory_(accelerator.device(), bf16),
      weights_{.width = static_cast<int>(transformer_.table.size(1)),
               .heads = static_cast<int>(transformer_.stack.at(0).self->heads),
               .layer_count = static_cast<int>(transformer_.stack.size()),
               .far = static_cast<int>(transformer_.distances.size(0) / 2),
               .table = memory_.rows(transformer_.table),
               .norm = view_of(transformer_.norm, memory_),
               .distances = memory_.rows(transformer_.distances)} {
  if (transformer_.reader) {
    const auto all = transformer_.reader->named_parameters();
    weights_.reader = memory_.bilstm([&](const std::string& name) {
      return cuda::DeviceMemory::LinearPart{all[name + ".weight"], all[name + ".bias"]};
    });
  }
  widest_ = std::max(3 * weights_.width, weights_.reader.gate_columns());
  std::vector<cuda::TransformerLayerView> views;
  for (const Transformer::Layer& layer : transformer_.stack) {
    widest_ = std::max(widest_, views.emplace_back(view_of(layer, memory_)).expand.outputs);
    weights_.items = layer.cross ? static_cast<int>(layer.items.values.size(2)) : weights_.items;
  }
  weights_.layers = memory_.send(views);
  if (transformer_.pretrained) {
    weights_.no_subword = memory_.numbers(transformer_.pretrained->bias);
    if (const auto states = model.language_model()->static_states()) {
      subword_vectors_ = memory_.rows(transformer_.pretrained->forward(*states));
    }
  }
}

DeviceEncoder::Input DeviceEncoder::prepare(Utterances utterances) const {
  const native::TokenBatch batch = model_.inputs().batch(utterances);
  Input input{batch.texts, transformer_.rows_of(batch)};
  check_bags(input.features, batch.ids.size(), transformer_.table.size(0));
  if (transformer_.pretrained) {
    for (const auto [first, count] : batch.texts) {
      model_.language_model()->cutter().append(std::span(batch.tokens).subspan(first, count),
                                               input.subwords);
    }
  }
  if (subword_vectors_) {
    for (int& member : input.subwords.members) {
      member = input.subwords.ids[member];
    }
  }
  return input;
}

cuda::EncodedRows DeviceEncoder::encode(const Input& input) const {
  cuda::DeviceMemory memory(accelerator_.device());
  const std::int64_t tokens = std::ssize(input.features.runs);
  const int longest = std::ranges::max(input.texts, {}, &native::Segment::count).count;
  const cuda::Groups groups{static_cast<int>(input.texts.size())};
  const int tile = std::min(cuda::tile_rows, groups.size * longest);
  const auto encoded = torch::empty({tokens, weights_.width}, accelerator_.device());
  cuda::EncoderKernel kernel{
      .weights = weights_,
      .groups = groups,
      .texts = memory.send(input.texts),
      .features = {memory.send(input.features.runs), memory.send(input.features.rows)},
      .x = memory.rows(encoded),
      .own_texts = memory.scratch<native::Segment>(tokens),
      .narrow = memory.scratch(tokens, weights_.width),
      .wide = memory.scratch(tokens, widest_),
      .carried = memory.scratch(groups.count, weights_.reader.carried_columns()),
      .tile = tile,
      .scores = memory.scratch(groups.blocks() * tile,
                               weights_.heads * std::max(longest, weights_.items))};
  if (transformer_.pretrained) {
    const auto& [ids, windows, members, runs] = input.subwords;
    kernel.subwords = {memory.send(runs), memory.send(members)};
    kernel.subword_vectors = subword_vectors_ ? *subword_vectors_
                                              : memory.rows(transformer_.pretrained->forward(
                                                    model_.language_model()->states(ids, windows)));
  }
  accelerator_.launch(kernel);
  return {encoded, input.texts};
}

}  // namespace espalier

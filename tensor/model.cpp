#include "tensor/model.h"

#include <fmt/format.h>
#include <torch/utils.h>
#include <cmath>

#include "decoder/cuda/accelerator.h"
#include "io/quoting.h"
#include "ontology/children.h"
#include "plugins/blame.h"

namespace espalier {
namespace {

/// Runs a plugin's code. Whatever it throws is put down to it, except a lack of memory.
auto guarded(const std::string& plugin, const auto& call) {
  try {
    return call();
  } catch (const c10::Error& error) {
    if (cuda::is_out_of_memory(error)) {
      throw;
    }
    if (cuda::is_out_of_host_memory(error)) {
      throw std::bad_alloc();
    }
    throw PluginError(
        fmt::format("the encoder {} failed: {}", plugin, error.what_without_backtrace()));
  } catch (...) {
    blame_plugin(plugin);
  }
}

void check_output(const std::string& plugin, const char* what, const torch::Tensor& output,
                  torch::IntArrayRef shape, torch::Device device) {
  const auto fault = [&](const auto&... words) {
    return PluginError(c10::str("the encoder ", plugin, " gave ", words...));
  };
  if (!output.defined()) {
    throw fault("no ", what);
  }
  if (output.sizes() != shape || output.scalar_type() != torch::kFloat) {
    throw fault(what, " of ", output.scalar_type(), output.sizes(), ", not Float", shape);
  }
  if (output.device() != device) {
    throw fault(what, " on ", output.device(), ", not on ", device);
  }
  // A step of training waits for a GPU only once, for its loss, which such numbers spoil too.
  const bool may_wait = device.is_cpu() || !output.requires_grad();
  if (may_wait && !std::isfinite(output.detach().sum().item<float>())) {
    throw fault(what, " that hold NaN or infinity");
  }
}

void move_to(torch::Device device, TokenBatch& batch) {
  if (batch.ids.device() != device) {
    batch.ids = layers::send(batch.ids, device);
    batch.lengths = layers::send(batch.lengths, device);
  }
}

}  // namespace

Model::Model(const ModelInfo& info, const Registry& registry, torch::Device device)
    : device_(device),
      plugin_name_(info.plugin),
      inputs_(info),
      values_(info.values),
      pretrained_items_(info.has_pretrained_items()) {
  const Plugin& plugin = registry.find(info.plugin);
  if (plugin.create == nullptr) {
    throw PluginError(fmt::format(
        "the plugin {} has only {}, which parses on the CPU; its libtorch library is not beside it",
        plugin.name, plugin.files.native.string()));
  }
  const Options options = info.options_for(plugin);
  const Inventory inventory(info.ontology, info.values);
  graph_ = pad(inputs_.graph(inventory));

  if (info.pretrained) {
    language_model_ = register_module(
        "pretrained",
        pretrained::LanguageModel(*info.pretrained, options.number("pretrained_dropout", 0, 0.9)));
  }
  encoder_ = guarded(plugin_name_, [&] {
    return plugin.create({options, graph_, vocabulary_size(), info.label_counts,
                          language_model_ ? language_model_->width() : 0});
  });
  tagger_ = dynamic_cast<LabelEncoder*>(encoder_.get());
  memory_encoder_ = dynamic_cast<const MemoryEncoder*>(encoder_.get());
  if (tagger_ == nullptr && memory_encoder_ == nullptr) {
    throw PluginError(
        fmt::format("the plugin {} made neither a MemoryEncoder nor a LabelEncoder", plugin_name_));
  }
  register_module("encoder", encoder_);
  if (tagger_ != nullptr) {
    check_taggable(info.ontology, plugin_name_);
    labels_ = guarded(plugin_name_, [&] {
      return std::make_unique<LabelSet>(inventory, tagger_->span_labels(),
                                        tagger_->utterance_labels(), info.label_counts);
    });
  } else {
    const std::int64_t width = guarded(plugin_name_, [&] { return memory_encoder_->width(); });
    if (width < 1) {
      throw PluginError(fmt::format("the encoder {} has a width of {}", plugin_name_, width));
    }
    network_ = register_module("decoder", Network(inventory, DecoderConfig(options, width)));
  }
  to(device_);
  move_to(device_, graph_.names);
  move_to(device_, graph_.descriptions);
}

void Model::make_ready(TokenBatch& batch) const {
  move_to(device_, batch);
  if (language_model_) {
    batch.vectors = language_model_->forward(batch);
  }
}

std::vector<RowKeys> Model::row_keys() const {
  std::vector<RowKeys> all = guarded(plugin_name_, [&] { return encoder_->row_keys(graph_); });
  for (const auto& [weight, keys, dimension] : all) {
    if (!weight.defined() || dimension < 0 || dimension >= weight.dim() ||
        weight.size(dimension) != std::ssize(keys)) {
      throw PluginError(
          fmt::format("the encoder {} gave {} row keys for a weight that has not as many rows",
                      plugin_name_, keys.size()));
    }
  }
  if (network_) {
    std::vector<std::string> generated = {"STOP"};
    std::ranges::transform(values_, std::back_inserter(generated), quote);
    if (network_->space.nests()) {
      generated.insert(generated.end(), {"OPEN", "CLOSE"});
    }
    for (const torch::Tensor& table : network_->generated_tables()) {
      all.push_back({table, generated});
    }
    if (const torch::Tensor table = network_->generated_items(); table.defined()) {
      all.push_back({table, graph_.item_keys()});
    }
  }
  return all;
}

Preparation Model::prepare() const {
  if (pretrained_items_) {
    OntologyGraph graph = graph_;
    make_ready(graph.names);
    make_ready(graph.descriptions);
    return {guarded(plugin_name_, [&] { return encoder_->prepare(graph); })};
  }
  return {guarded(plugin_name_, [&] { return encoder_->prepare(graph_); })};
}

Preparation Model::prepare_for_parsing() const {
  Preparation preparation = prepare();
  if (tagger_ != nullptr) {
    return preparation;
  }
  if (const Memory memory = encode_sample(preparation); memory.items.dim() == 2) {
    preparation.fixed = network_->fixed_vectors(memory.items);
  }
  return preparation;
}

Memory Model::encode_sample(const Preparation& preparation) const {
  const Utterance any("a");
  TokenBatch batch = tokenize(std::array{MatchedText{&any}});
  return encode(batch, preparation);
}

std::optional<Transformer> Model::as_transformer(const Preparation& preparation) const {
  auto whole =
      guarded(plugin_name_, [&] { return memory_encoder_->as_transformer(preparation.encoder); });
  if (whole && whole->rows_of) {
    whole->rows_of = [name = plugin_name_, own = whole->rows_of](const native::TokenBatch& batch) {
      return guarded(name, [&] { return own(batch); });
    };
  }
  return whole;
}

void Model::backward(const torch::Tensor& loss) const {
  guarded(plugin_name_, [&] { loss.backward(); });
}

void Model::study(std::span<const RowLabels> rows) {
  const torch::NoGradGuard no_gradients;
  guarded(plugin_name_, [&] { tagger_->study(rows); });
}

Labelling Model::label(TokenBatch batch, const Preparation& preparation) const {
  make_ready(batch);
  Labelling scores =
      guarded(plugin_name_, [&] { return tagger_->encode(batch, preparation.encoder); });
  check_output(plugin_name_, "tag scores", scores.tags,
               {batch.ids.size(0), batch.ids.size(1), labels_->tag_count()}, device_);
  check_output(plugin_name_, "utterance scores", scores.utterance,
               {batch.ids.size(0), std::ssize(labels_->utterances())}, device_);
  return scores;
}

torch::Tensor Model::label_loss(TokenBatch batch, const Preparation& preparation,
                                const GoldLabels& gold) const {
  make_ready(batch);
  const GoldLabels moved{layers::send(gold.tags, device_), layers::send(gold.utterance, device_)};
  torch::Tensor loss =
      guarded(plugin_name_, [&] { return tagger_->loss(batch, preparation.encoder, moved); });
  if (!loss.defined() || loss.dim() != 0 || !loss.requires_grad()) {
    throw PluginError(fmt::format("the encoder {} gave a loss that is not a scalar with a gradient",
                                  plugin_name_));
  }
  return loss;
}

EncodedBatch Model::read(TokenBatch batch, const Preparation& preparation) const {
  const Memory memory = encode(batch, preparation);
  return network_->read(
      preparation.fixed ? *preparation.fixed : network_->fixed_vectors(memory.items), memory.tokens,
      batch.lengths, memory.items);
}

Memory Model::encode(TokenBatch& batch, const Preparation& preparation) const {
  make_ready(batch);
  Memory memory =
      guarded(plugin_name_, [&] { return memory_encoder_->encode(batch, preparation.encoder); });
  const std::int64_t width = network_->gate->weight.size(1);
  check_output(plugin_name_, "token vectors", memory.tokens,
               {batch.ids.size(0), batch.ids.size(1), width}, device_);
  const std::array item_shape = {batch.ids.size(0), std::ssize(graph_.items), width};
  const bool shared = memory.items.defined() && memory.items.dim() == 2;
  check_output(plugin_name_, "item vectors", memory.items,
               torch::IntArrayRef(item_shape).slice(shared ? 1 : 0), device_);
  return memory;
}

}  // namespace espalier

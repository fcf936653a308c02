#include "engine/model.h"

#include <cmath>
#include <format>

#include "decoder/cuda/accelerator.h"
#include "engine/settings.h"

namespace espalier {
namespace {

/// Runs a plugin's code. Our own errors, such as a bad option's, already read well, and a full
/// device is not the plugin's fault.
auto guarded(const std::string& plugin, const auto& call) {
  try {
    return call();
  } catch (const Error&) {
    throw;
  } catch (const c10::Error& error) {
    if (cuda::is_out_of_memory(error)) {
      throw;
    }
    throw PluginError(
        std::format("the encoder {} failed: {}", plugin, error.what_without_backtrace()));
  } catch (const std::exception& error) {
    throw PluginError(std::format("the encoder {} failed: {}", plugin, error.what()));
  }
}

void check_vectors(const std::string& plugin, const char* what, const torch::Tensor& vectors,
                   torch::IntArrayRef shape, torch::Device device) {
  const auto fault = [&](const auto&... words) {
    return PluginError(c10::str("the encoder ", plugin, " gave ", words...));
  };
  if (!vectors.defined()) {
    throw fault("no ", what, " vectors");
  }
  if (vectors.sizes() != shape || vectors.scalar_type() != torch::kFloat) {
    throw fault(what, " vectors of ", vectors.scalar_type(), vectors.sizes(), ", not Float", shape);
  }
  if (vectors.device() != device) {
    throw fault(what, " vectors on ", vectors.device(), ", not on ", device);
  }
  if (!std::isfinite(vectors.detach().sum().item<float>())) {
    throw fault(what, " vectors that hold NaN or infinity");
  }
}

void move_to(torch::Device device, TokenBatch& batch) {
  batch.ids = batch.ids.to(device);
  batch.lengths = batch.lengths.to(device);
}

}  // namespace

Model::Model(const ModelInfo& info, const Registry& registry, torch::Device device)
    : device_(device), plugin_name_(info.plugin), vocabulary_(info.words) {
  const Plugin& plugin = registry.find(info.plugin);
  if (plugin.weights_version != info.weights_version) {
    throw ModelError(std::format(
        "the model has version {} of {}'s weights, and {} reads version {}", info.weights_version,
        plugin.name, plugin.path.string(), plugin.weights_version));
  }
  const Options options = with_defaults(info.options, plugin);
  const Inventory inventory(info.ontology, info.values);
  graph_ = make_graph(inventory, vocabulary_);

  encoder_ = std::dynamic_pointer_cast<MemoryEncoder>(
      guarded(plugin_name_, [&] { return plugin.create({options, graph_, vocabulary_.size()}); }));
  if (encoder_ == nullptr) {
    throw PluginError(std::format(
        "the plugin {} did not make a MemoryEncoder, the one kind that this Espalier decodes",
        plugin_name_));
  }
  register_module("encoder", encoder_);
  const std::int64_t width = encoder_->width();
  network_ = register_module("decoder", Network(inventory, width, options.integer("heads", 1, 64),
                                                options.integer("feed_forward", 1, 16) * width,
                                                options.number("dropout", 0, 0.9)));
  to(device_);
  move_to(device_, graph_.names);
  move_to(device_, graph_.descriptions);
}

void Model::decode_in(torch::ScalarType type) {
  // Module::to would convert buffers of integers too.
  for (const torch::Tensor& weight : network_->parameters()) {
    weight.set_data(weight.detach().to(type));
  }
}

Preparation Model::prepare() const {
  return {guarded(plugin_name_, [&] { return encoder_->prepare(graph_); })};
}

Preparation Model::prepare_for_good() const {
  Preparation preparation = prepare();
  const Utterance any("a");
  TokenBatch batch = tokenize(std::array{&any});
  if (const Memory memory = encode(batch, preparation.encoder); memory.items.dim() == 2) {
    preparation.fixed = network_->fixed_vectors(memory.items);
  }
  return preparation;
}

Evidence Model::read(TokenBatch batch, const Preparation& preparation) const {
  const Memory memory = encode(batch, preparation.encoder);
  return network_->read(
      preparation.fixed ? *preparation.fixed : network_->fixed_vectors(memory.items), memory.tokens,
      batch.lengths, memory.items);
}

Memory Model::encode(TokenBatch& batch, const std::any& prepared) const {
  move_to(device_, batch);
  const Memory memory = guarded(plugin_name_, [&] { return encoder_->encode(batch, prepared); });
  const std::int64_t width = encoder_->width();
  check_vectors(plugin_name_, "token", memory.tokens, {batch.ids.size(0), batch.ids.size(1), width},
                device_);
  const std::array item_shape = {batch.ids.size(0), std::ssize(graph_.items), width};
  const bool shared = memory.items.defined() && memory.items.dim() == 2;
  check_vectors(plugin_name_, "item", memory.items,
                torch::IntArrayRef(item_shape).slice(shared ? 1 : 0), device_);
  const torch::ScalarType type = network_->gate->weight.scalar_type();
  return {memory.tokens.to(type), memory.items.to(type)};
}

}  // namespace espalier

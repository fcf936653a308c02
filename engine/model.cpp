#include "engine/model.h"

#include <cmath>
#include <format>

#include "engine/settings.h"

namespace espalier {
namespace {

/// Runs a plugin's code. Our own errors, such as a bad option's, already read well.
auto guarded(const std::string& plugin, const auto& call) {
  try {
    return call();
  } catch (const Error&) {
    throw;
  } catch (const c10::Error& error) {
    throw PluginError(
        std::format("the encoder {} failed: {}", plugin, error.what_without_backtrace()));
  } catch (const std::exception& error) {
    throw PluginError(std::format("the encoder {} failed: {}", plugin, error.what()));
  }
}

void check_vectors(const std::string& plugin, const char* what, const torch::Tensor& vectors,
                   torch::IntArrayRef shape) {
  const auto fault = [&](const auto&... words) {
    return PluginError(c10::str("the encoder ", plugin, " gave ", words...));
  };
  if (!vectors.defined()) {
    throw fault("no ", what, " vectors");
  }
  if (vectors.sizes() != shape || vectors.scalar_type() != torch::kFloat) {
    throw fault(what, " vectors of ", vectors.scalar_type(), vectors.sizes(), ", not Float", shape);
  }
  if (!std::isfinite(vectors.detach().sum().item<float>())) {
    throw fault(what, " vectors that hold NaN or infinity");
  }
}

}  // namespace

Model::Model(const ModelInfo& info, const Registry& registry)
    : plugin_name_(info.plugin), vocabulary_(info.words) {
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
}

std::any Model::prepare() const {
  return guarded(plugin_name_, [&] { return encoder_->prepare(graph_); });
}

Memory Model::encode(const TokenBatch& batch, const std::any& prepared) const {
  Memory memory = guarded(plugin_name_, [&] { return encoder_->encode(batch, prepared); });
  const std::int64_t width = encoder_->width();
  check_vectors(plugin_name_, "token", memory.tokens,
                {batch.ids.size(0), batch.ids.size(1), width});
  const std::array item_shape = {batch.ids.size(0), std::ssize(graph_.items), width};
  const bool shared = memory.items.defined() && memory.items.dim() == 2;
  check_vectors(plugin_name_, "item", memory.items,
                torch::IntArrayRef(item_shape).slice(shared ? 1 : 0));
  return memory;
}

}  // namespace espalier

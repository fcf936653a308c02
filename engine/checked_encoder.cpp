#include "engine/checked_encoder.h"

#include <fmt/format.h>

#include "kernels/rows.h"
#include "plugins/blame.h"

namespace espalier {
namespace {

auto call_plugin(const std::string& plugin, const auto& call) {
  try {
    return call();
  } catch (...) {
    blame_plugin(plugin);
  }
}

}  // namespace

CheckedEncoder::CheckedEncoder(const ModelInfo& info, const Plugin& plugin,
                               const native::Weights& weights)
    : name_(info.plugin), inputs_(info) {
  const Options options = info.options_for(plugin);
  const Inventory inventory(info.ontology, info.values);
  native::OntologyGraph graph = inputs_.graph(inventory);
  if (info.pretrained) {
    language_model_.emplace(*info.pretrained, weights / "pretrained");
    for (native::TokenBatch* texts : {&graph.names, &graph.descriptions}) {
      if (info.has_pretrained_items() && !texts->ids.empty()) {
        texts->vectors = (*language_model_)(*texts);
      }
    }
  }
  const native::EncoderSetup setup{options,
                                   graph,
                                   static_cast<int>(inputs_.vocabulary_size()),
                                   info.label_counts,
                                   static_cast<int>(info.pretrained ? info.pretrained->width : 0),
                                   weights / "encoder"};
  adopt(call_plugin(name_, [&] { return plugin.create_native(setup); }), info, inventory);
}

CheckedEncoder::CheckedEncoder(const ModelInfo& info,
                               std::unique_ptr<const native::Encoder> encoder)
    : name_(info.plugin), inputs_(info) {
  adopt(std::move(encoder), info, Inventory(info.ontology, info.values));
}

void CheckedEncoder::adopt(std::unique_ptr<const native::Encoder> encoder, const ModelInfo& info,
                           const Inventory& inventory) {
  encoder_ = std::move(encoder);
  tagger_ = dynamic_cast<const native::LabelEncoder*>(encoder_.get());
  memory_encoder_ = dynamic_cast<const native::MemoryEncoder*>(encoder_.get());
  if (tagger_ != nullptr) {
    labels_ = call_plugin(name_, [&] {
      return std::make_unique<LabelSet>(inventory, tagger_->span_labels(),
                                        tagger_->utterance_labels(), info.label_counts);
    });
    return;
  }
  if (memory_encoder_ == nullptr) {
    throw PluginError(
        fmt::format("the plugin {} made neither a MemoryEncoder nor a LabelEncoder", name_));
  }
  width_ = call_plugin(name_, [&] { return memory_encoder_->width(); });
  if (width_ < 1) {
    throw PluginError(fmt::format("the encoder {} has a width of {}", name_, width_));
  }
  item_count_ = inventory.item_count();
  shared_items_ = call_plugin(name_, [&] { return memory_encoder_->shared_items(); });
  if (shared_items_.rows > 0) {
    check_output("item vectors", shared_items_, item_count_, width_);
  }
}

void CheckedEncoder::check_output(const char* what, native::ConstMatrix output, int rows,
                                  int columns) const {
  if (output.rows != rows || output.columns != columns) {
    throw PluginError(fmt::format("the encoder {} gave {} of [{}, {}], not [{}, {}]", name_, what,
                                  output.rows, output.columns, rows, columns));
  }
  if (!cpu::all_finite(output)) {
    throw PluginError(fmt::format("the encoder {} gave {} that hold NaN or infinity", name_, what));
  }
}

native::TokenBatch CheckedEncoder::tokenize(Utterances utterances) const {
  native::TokenBatch batch = inputs_.batch(utterances);
  if (language_model_) {
    batch.vectors = (*language_model_)(batch);
  }
  return batch;
}

native::Labelling CheckedEncoder::label(const native::TokenBatch& batch) const {
  native::Labelling scores = call_plugin(name_, [&] { return tagger_->encode(batch); });
  check_output("tag scores", scores.tags, std::ssize(batch.ids), labels_->tag_count());
  check_output("utterance scores", scores.utterance, std::ssize(batch.texts),
               std::ssize(labels_->utterances()));
  return scores;
}

native::Memory CheckedEncoder::encode(const native::TokenBatch& batch) const {
  native::Memory memory = call_plugin(name_, [&] { return memory_encoder_->encode(batch); });
  check_output("token vectors", memory.tokens, std::ssize(batch.ids), width_);
  if (shared_items_.rows > 0) {
    return {memory.tokens};
  }
  check_output("item vectors", memory.items, std::ssize(batch.texts) * item_count_, width_);
  return memory;
}

}  // namespace espalier

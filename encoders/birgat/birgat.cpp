#include "encoder.h"

namespace espalier::birgat {
namespace {

constexpr auto presets = std::to_array<Preset>({
    {"fast", "narrow, and the ontology is encoded once rather than for each utterance", ""},
    {"paper", "the sizes and training of section 4.2, with dual cross-attention",
     "width=256 heads=8 feed_forward=4 items=words cross=dual lstm=false dropout=0.2 batch=20 "
     "optimizer=adamw learning_rate=5e-4 embedding_rate=5e-4 weight_decay=1e-4 warmup=0.1 clip=5"},
});

}  // namespace
}  // namespace espalier::birgat

const espalier::PluginDescriptor* espalier_plugin() {
  using namespace espalier;
  static constexpr PluginDescriptor descriptor{
      .name = "birgat",
      .help = "dual relational graph attention over the tokens and the ontology (Xu et al. 2024)",
      .weights_version = 1,
      .options = birgat::options,
      .presets = birgat::presets,
      .create = [](const EncoderSetup& setup) -> std::shared_ptr<Encoder> {
        return std::make_shared<birgat::Birgat>(setup);
      },
      .reads_pretrained = true,
  };
  return &descriptor;
}

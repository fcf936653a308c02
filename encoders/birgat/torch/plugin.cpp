#include "birgat/torch/encoder.h"

const espalier::PluginDescriptor* espalier_plugin() {
  using namespace espalier;
  static constexpr PluginDescriptor descriptor{
      .name = birgat::name,
      .help = birgat::help,
      .weights_version = birgat::weights_version,
      .options = birgat::options,
      .presets = birgat::presets,
      .create = [](const EncoderSetup& setup) -> std::shared_ptr<Encoder> {
        return std::make_shared<birgat::Birgat>(setup);
      },
      .reads_pretrained = true,
  };
  return &descriptor;
}

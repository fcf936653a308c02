#include "birgat/native/encoder.h"

const espalier::native::PluginDescriptor* espalier_native_plugin() {
  using namespace espalier;
  static constexpr native::PluginDescriptor descriptor{
      .name = birgat::name,
      .help = birgat::help,
      .weights_version = birgat::weights_version,
      .options = birgat::options,
      .presets = birgat::presets,
      .create = [](const native::EncoderSetup& setup) -> std::unique_ptr<native::Encoder> {
        return std::make_unique<birgat::NativeBirgat>(setup);
      },
  };
  return &descriptor;
}

// The native entry point of mock_encoder.cpp, with faults of its own.

#include <limits>
#include <stdexcept>

#include "espalier/native/layers.h"
#include "espalier/native/plugin.h"
#include "mock_fault.h"

namespace {

using namespace espalier::native;

constexpr int mock_width = 16;

Tensor read_items(const EncoderSetup& setup) {
  const auto count = static_cast<int>(setup.ontology.items.size());
  return fault_is("native unread") ? Tensor::zeros(count, mock_width)
                                   : setup.weights.read("items.weight", {count, mock_width});
}

class NativeMock final : public MemoryEncoder {
 public:
  explicit NativeMock(const EncoderSetup& setup)
      : words_(setup.weights / (fault_is("native name") ? "wrods" : "words"), setup.vocabulary_size,
               mock_width),
        items_(read_items(setup)) {}

  int width() const override { return mock_width; }
  Tensor shared_items() const override { return items_; }

  Memory encode(const TokenBatch& batch) const override {
    if (fault_is("native throw")) {
      throw std::runtime_error("out of ideas");
    }
    const Tensor tokens = words_(batch.ids);
    if (fault_is("native nan")) {
      tokens[0][0] = std::numeric_limits<float>::quiet_NaN();
    } else if (fault_is("native relu")) {
      activate(Activation::relu, tokens);
    }
    return {fault_is("native width") ? tokens.reshaped(mock_width / 2) : tokens};
  }

 private:
  Embedding words_;
  Tensor items_;
};

}  // namespace

const PluginDescriptor* espalier_native_plugin() {
  static PluginDescriptor descriptor;
  descriptor = {.name = "mock",
                .create = [](const EncoderSetup& setup) -> std::unique_ptr<Encoder> {
                  return std::make_unique<NativeMock>(setup);
                }};
  descriptor.abi += fault_is("native abi") ? 41 : 0;
  descriptor.weights_version += fault_is("native weights") ? 1 : 0;
  return &descriptor;
}

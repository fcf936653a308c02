// The least encoder that works, which breaks the contract in the way that MOCK_FAULT names.

#include <cstdlib>
#include <limits>
#include <stdexcept>
#include <string_view>

#include "espalier/plugin.h"

namespace {

using namespace espalier;

bool fault_is(std::string_view name) {
  const char* fault = std::getenv("MOCK_FAULT");
  return fault != nullptr && fault == name;
}

class Mock final : public MemoryEncoder {
 public:
  explicit Mock(const EncoderSetup& setup)
      : words_(register_module("words", torch::nn::Embedding(setup.vocabulary_size, 16))),
        items_(
            register_module("items", torch::nn::Embedding(std::ssize(setup.ontology.items), 16))) {}

  std::int64_t width() const override { return 16; }
  std::any prepare(const OntologyGraph& /*ontology*/) const override { return {}; }

  Memory encode(const TokenBatch& batch, const std::any& /*prepared*/) const override {
    if (fault_is("throw")) {
      throw std::runtime_error("out of ideas");
    }
    Memory memory{torch::embedding(words_->weight, batch.ids), items_->weight};
    if (fault_is("nan")) {
      memory.tokens = memory.tokens * std::numeric_limits<float>::quiet_NaN();
    } else if (fault_is("infinity")) {
      memory.items = memory.items - std::numeric_limits<float>::infinity();
    } else if (fault_is("width")) {
      memory.tokens = memory.tokens.slice(2, 1);
    }
    return memory;
  }

 private:
  torch::nn::Embedding words_;
  torch::nn::Embedding items_;
};

}  // namespace

const espalier::PluginDescriptor* espalier_plugin() {
  static PluginDescriptor descriptor;
  descriptor = {.name = "mock",
                .create = [](const EncoderSetup& setup) -> std::shared_ptr<Encoder> {
                  return std::make_shared<Mock>(setup);
                }};
  descriptor.abi += fault_is("abi") ? 41 : 0;
  descriptor.size += fault_is("size") ? 8 : 0;
  descriptor.weights_version += fault_is("weights") ? 1 : 0;
  descriptor.torch_version = fault_is("torch") ? "1.13.0" : descriptor.torch_version;
  return &descriptor;
}

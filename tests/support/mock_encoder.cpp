// The least encoder that works, which breaks the contract in the way that MOCK_FAULT names.

#include <limits>
#include <stdexcept>

#include "espalier/plugin.h"
#include "mock_fault.h"

namespace {

using namespace espalier;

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
    if (fault_is("oddity")) {
      throw 42;  // NOLINT(bugprone-std-exception-baseclass)
    }
    Memory memory{torch::embedding(words_->weight, batch.ids), items_->weight};
    if (fault_is("nan")) {
      memory.tokens = memory.tokens * std::numeric_limits<float>::quiet_NaN();
    } else if (fault_is("infinity")) {
      memory.items = memory.items - std::numeric_limits<float>::infinity();
    } else if (fault_is("width")) {
      memory.tokens = memory.tokens.slice(2, 1);
    } else if (fault_is("detached")) {
      memory = {memory.tokens.detach(), memory.items.detach()};
    } else if (fault_is("dropout")) {
      memory.tokens = torch::dropout(memory.tokens, 0.5, /*train=*/true);
    } else if (fault_is("padding")) {
      memory.tokens = memory.tokens + memory.tokens.mean(1, /*keepdim=*/true);
    } else if (fault_is("leak")) {
      memory.tokens = memory.tokens.cumsum(0);
    } else if (fault_is("in place")) {
      memory.tokens = memory.tokens.sigmoid().add_(1);
    } else if (fault_is("unregistered")) {
      memory.tokens = memory.tokens + forgotten_;
    }
    return memory;
  }

 private:
  torch::nn::Embedding words_;
  torch::nn::Embedding items_;
  torch::Tensor forgotten_ = torch::randn({16});
};

/// A tagger of the first slot and the first intent, for the faults that only a tagger can have.
class MockTagger final : public LabelEncoder {
 public:
  explicit MockTagger(const EncoderSetup& setup)
      : words_(register_module("words", torch::nn::Embedding(setup.vocabulary_size, 4))) {}

  std::any prepare(const OntologyGraph& /*ontology*/) const override { return {}; }
  std::vector<Label> span_labels() const override {
    return {{.slot = fault_is("tagger label") ? 0 : 3}};
  }
  std::vector<Label> utterance_labels() const override { return {{.intent = 0}}; }

  Labelling encode(const TokenBatch& batch, const std::any& /*prepared*/) const override {
    const auto scores = torch::embedding(words_->weight, batch.ids);
    return {scores.slice(2, fault_is("tagger width") ? 0 : 1), scores.select(1, 0).slice(1, 0, 1)};
  }

  torch::Tensor loss(const TokenBatch& batch, const std::any& prepared,
                     const GoldLabels& gold) const override {
    const auto each = (encode(batch, prepared).utterance - gold.utterance).square();
    return fault_is("tagger loss") ? each : each.sum();
  }

 private:
  torch::nn::Embedding words_;
};

std::shared_ptr<Encoder> create(const EncoderSetup& setup) {
  if (fault_is("null")) {
    return nullptr;
  }
  if (fault_is("tagger label") || fault_is("tagger width") || fault_is("tagger loss")) {
    return std::make_shared<MockTagger>(setup);
  }
  return std::make_shared<Mock>(setup);
}

}  // namespace

const espalier::PluginDescriptor* espalier_plugin() {
  static PluginDescriptor descriptor;
  static constexpr OptionSpec nameless = {};
  if (fault_is("entry")) {
    throw std::runtime_error("no licence");
  }
  descriptor = {
      .name = "mock", .options = {&nameless, fault_is("option") ? 1U : 0U}, .create = create};
  descriptor.abi += fault_is("abi") ? 41 : 0;
  descriptor.size += fault_is("size") ? 8 : 0;
  descriptor.weights_version += fault_is("weights") ? 1 : 0;
  descriptor.torch_version = fault_is("torch") ? "1.13.0" : descriptor.torch_version;
  return &descriptor;
}

#pragma once

#include <torch/nn.h>
#include <torch/version.h>
#include <any>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "espalier/error.h"
#include "espalier/graph.h"
#include "espalier/label.h"
#include "espalier/options.h"
#include "espalier/transformer.h"

/// What an encoder library implements. Shapes name B utterances, n tokens, I items and a width d.
namespace espalier {

/// Texts as tokens, padded at the end. `prepare` and `encode` get tensors on the encoder's device.
struct TokenBatch {
  /// [B, n] words of the vocabulary. Padding, unknown words and dropped words are 0.
  torch::Tensor ids;
  /// [B]
  torch::Tensor lengths;
  /// Each text's tokens, without padding.
  std::vector<std::vector<TokenText>> tokens;
  /// [B, n, `EncoderSetup::pretrained_width`], from the language model that `--pretrained` named.
  /// Undefined without one. The ontology's texts have them in `prepare`, under `pretrained_items`.
  torch::Tensor vectors = {};
  /// Each text's matches. Empty for the ontology's texts, and unless `rule_evidence` is true.
  std::vector<std::vector<RuleMatch>> matches = {};
  /// `ids` again, on the host, where reading them never waits for a GPU.
  torch::Tensor host_ids = ids;
};

/// The model's ontology as a graph. An item's place in `items` is its row wherever there are I.
struct OntologyGraph {
  std::vector<OntologyItem> items;
  std::vector<OntologyEdge> edges;
  /// One text for each item. It may have no tokens.
  TokenBatch names;
  TokenBatch descriptions;

  std::vector<std::string> item_keys() const {
    std::vector<std::string> keys;
    keys.reserve(items.size());
    for (const OntologyItem& item : items) {
      keys.push_back(item.key);
    }
    return keys;
  }

  /// Tells `label` from all other labels, and is the same in any ontology that has its items.
  std::string key_of(const Label& label) const {
    const auto key = [&](std::optional<int> item) { return item ? items[*item].key : ""; };
    return key(label.intent) + '\n' + key(label.slot) + (label.value ? '=' + *label.value : "");
  }
};

/// What each row of a parameter or buffer stands for. A key that is in two models names the same
/// thing in both.
struct RowKeys {
  torch::Tensor weight;
  std::vector<std::string> keys;
  std::int64_t dimension = 0;
};

/// The base of both kinds of encoder. Once in `eval()` mode it is called from many threads at once.
///
/// It is made on the CPU, and its parameters and buffers may then be moved to a GPU. They are what
/// a model file stores, except for a buffer whose name starts with an underscore: that is for what
/// the constructor works out anew each time.
class ESPALIER_API Encoder : public torch::nn::Module {
 public:
  /// Computes what depends on the ontology alone, once for each load or training batch.
  virtual std::any prepare(const OntologyGraph& ontology) const = 0;

  /// For each weight whose size follows from the ontology or the labels, so that `--init` can carry
  /// its rows over to a model that has more. A table with just a row for each word needs none.
  virtual std::vector<RowKeys> row_keys(const OntologyGraph& /*ontology*/) const { return {}; }
};

/// Vectors for the core's pointer-generator decoder. All are finite, those of padding too.
struct Memory {
  /// [B, n, d]
  torch::Tensor tokens;
  /// [I, d] if they never depend on the utterance, else [B, I, d].
  torch::Tensor items;
};

/// An encoder that is trained together with the core's decoder.
class ESPALIER_API MemoryEncoder : public Encoder {
 public:
  virtual std::int64_t width() const = 0;

  /// Every text of `batch` has a token. `prepared` is what `prepare` gave.
  virtual Memory encode(const TokenBatch& batch, const std::any& prepared) const = 0;

  /// The same encoder, if it has that shape and its items never depend on the utterance. A GPU then
  /// parses without calling `encode`.
  virtual std::optional<Transformer> as_transformer(const std::any& /*prepared*/) const {
    return std::nullopt;
  }
};

/// Logits for T span labels and U utterance labels.
struct Labelling {
  /// [B, n, 1 + 2 T]: O, then B and I of each span label.
  torch::Tensor tags;
  /// [B, U]
  torch::Tensor utterance;
};

struct GoldLabels {
  /// [B, n] places among the tags. Padding has -100, which libtorch's losses ignore.
  torch::Tensor tags;
  /// [B, U] ones and zeros.
  torch::Tensor utterance;
};

/// The labels that hold for one training row, as places among the span and the utterance labels.
/// Each list strictly increases.
struct RowLabels {
  std::vector<int> spans;
  std::vector<int> utterance;
};

/// An encoder that scores labels, with a loss of its own. The core searches the scores for the best
/// valid frame.
class ESPALIER_API LabelEncoder : public Encoder {
 public:
  /// They must follow from the EncoderSetup alone.
  virtual std::vector<Label> span_labels() const = 0;
  virtual std::vector<Label> utterance_labels() const = 0;

  /// Called once before training, and before `--init` carries any weights over. What it learns must
  /// go into buffers.
  virtual void study(std::span<const RowLabels> /*rows*/) {}

  /// Every text of `batch` has a token. All scores are finite, those of padding too.
  virtual Labelling encode(const TokenBatch& batch, const std::any& prepared) const = 0;

  /// A scalar with a gradient, summed over the batch.
  virtual torch::Tensor loss(const TokenBatch& batch, const std::any& prepared,
                             const GoldLabels& gold) const = 0;
};

/// What an encoder's sizes follow from. It is the same each time that a model is loaded, and lasts
/// only as long as the call that it is given to.
struct EncoderSetup {
  /// The plugin's own options, and the trainer's, such as `dropout` and `heads`.
  const Options& options;
  const OntologyGraph& ontology;
  /// The number of word ids, 0 included.
  std::int64_t vocabulary_size;
  /// Of the rows that the model has been trained on, sorted by label.
  std::span<const LabelCount> label_counts;
  /// Of `TokenBatch::vectors`, or 0 if there are none.
  std::int64_t pretrained_width = 0;
};

/// Changes whenever a plugin must be rebuilt.
inline constexpr std::uint32_t plugin_abi = 3;

/// What a plugin says of itself. The first three members keep their place in every ABI.
struct PluginDescriptor {
  std::uint32_t abi = plugin_abi;
  std::uint32_t size = sizeof(PluginDescriptor);
  const char* torch_version = TORCH_VERSION;

  const char* name = nullptr;
  const char* help = "";
  /// To be raised whenever stored weights would no longer load, or would mean something else.
  std::uint32_t weights_version = 1;
  std::span<const OptionSpec> options = {};
  /// The first is the default.
  std::span<const Preset> presets = {};
  std::shared_ptr<Encoder> (*create)(const EncoderSetup& setup) = nullptr;
  /// Whether the encoder uses `TokenBatch::vectors`. If not, `--pretrained` is refused.
  bool reads_pretrained = false;
};

}  // namespace espalier

/// The entry point of NAME.so. The descriptor must live as long as the library. To parse without
/// libtorch, a plugin also has the one in espalier/native/plugin.h.
extern "C" ESPALIER_API const espalier::PluginDescriptor* espalier_plugin();

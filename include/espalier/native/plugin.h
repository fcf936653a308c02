#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "espalier/graph.h"
#include "espalier/label.h"
#include "espalier/native/weights.h"
#include "espalier/options.h"

// What an encoder implements to parse without libtorch. Each type is the counterpart of its
// namesake in espalier/plugin.h, and must give the same numbers. Shapes name B texts, their N
// tokens together, I items and a width d.
namespace espalier::native {

/// Texts as tokens, one text after another.
struct TokenBatch {
  /// [B]: each text's run of the N tokens.
  std::vector<Segment> texts;
  /// [N] words of the vocabulary. An unknown word is 0.
  std::vector<int> ids;
  /// [N]
  std::vector<TokenText> tokens;
  /// [N, `EncoderSetup::pretrained_width`]. Empty without a pretrained model. The ontology's texts
  /// have them under `pretrained_items`.
  Tensor vectors = {};
  /// [B]. Empty for the ontology, and unless `rule_evidence` is true.
  std::vector<std::vector<RuleMatch>> matches = {};
};

struct OntologyGraph {
  std::vector<OntologyItem> items;
  std::vector<OntologyEdge> edges;
  /// One text for each item. It may have no tokens.
  TokenBatch names;
  TokenBatch descriptions;
};

/// The base of both kinds of encoder. Its constructor reads the weights, and computes what depends
/// on the ontology alone. It is then called from many threads at once.
class ESPALIER_API Encoder {
 public:
  virtual ~Encoder() = default;
};

/// Vectors for the core's decoder. All are finite.
struct Memory {
  /// [N, d]
  Tensor tokens;
  /// [B I, d], or empty if the encoder has `shared_items`.
  Tensor items = {};
};

class ESPALIER_API MemoryEncoder : public Encoder {
 public:
  virtual int width() const = 0;

  /// [I, d] if the items' vectors never depend on the utterance, and else empty.
  virtual Tensor shared_items() const = 0;

  /// Every text of `batch` has a token.
  virtual Memory encode(const TokenBatch& batch) const = 0;
};

/// Finite logits for T span labels and U utterance labels. The core may overwrite them.
struct Labelling {
  /// [N, 1 + 2 T]: O, then B and I of each span label.
  Tensor tags;
  /// [B, U]
  Tensor utterance;
};

class ESPALIER_API LabelEncoder : public Encoder {
 public:
  virtual std::vector<Label> span_labels() const = 0;
  virtual std::vector<Label> utterance_labels() const = 0;

  /// Every text of `batch` has a token.
  virtual Labelling encode(const TokenBatch& batch) const = 0;
};

/// What an encoder is made from. It lasts only as long as the call that it is given to.
struct EncoderSetup {
  const Options& options;
  const OntologyGraph& ontology;
  /// The number of word ids, 0 included.
  int vocabulary_size;
  std::span<const LabelCount> label_counts;
  /// Of `TokenBatch::vectors`, or 0 if there are none.
  int pretrained_width;
  /// The parameters and buffers of the encoder that was trained.
  Weights weights;
};

/// Changes whenever a native library must be rebuilt.
inline constexpr std::uint32_t plugin_abi = 1;

/// What a native library says of itself. The first two members keep their place in every ABI, and
/// from `name` to `presets` it must agree with the library that trains the encoder.
struct PluginDescriptor {
  std::uint32_t abi = plugin_abi;
  std::uint32_t size = sizeof(PluginDescriptor);

  const char* name = nullptr;
  const char* help = "";
  std::uint32_t weights_version = 1;
  std::span<const OptionSpec> options = {};
  std::span<const Preset> presets = {};
  std::unique_ptr<Encoder> (*create)(const EncoderSetup& setup) = nullptr;
};

}  // namespace espalier::native

/// The entry point of NAME.native.so. The descriptor must live as long as the library.
extern "C" ESPALIER_API const espalier::native::PluginDescriptor* espalier_native_plugin();

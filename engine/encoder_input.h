#pragma once

#include <span>

#include "espalier/native/plugin.h"
#include "grammar/inventory.h"
#include "model/model_info.h"
#include "text/utterance.h"
#include "text/vocabulary.h"

// The core's texts and ontology, as an encoder sees them.
namespace espalier {

/// An utterance, and what the rules match in it.
struct MatchedText {
  const Utterance* utterance = nullptr;
  std::vector<RuleMatch> matches = {};
};

using Utterances = std::span<const MatchedText>;

/// How a model turns texts into an encoder's input.
class EncoderInputs {
 public:
  explicit EncoderInputs(const ModelInfo& info);

  /// The number of word ids.
  std::int64_t vocabulary_size() const { return vocabulary_.size(); }

  native::TokenBatch batch(Utterances utterances) const;

  /// Its items are the intents, then the slots, then the domains.
  native::OntologyGraph graph(const Inventory& inventory) const;

 private:
  void append(const Utterance& utterance, native::TokenBatch& batch) const;
  native::TokenBatch batch_of(const std::vector<OntologyItem>& items,
                              std::string OntologyItem::* text) const;

  Vocabulary vocabulary_;
  Tokenizer tokenizer_;
  bool rule_evidence_;
  /// Whether a name such as "GetWeather" is two words.
  bool splits_camel_case_;
};

}  // namespace espalier

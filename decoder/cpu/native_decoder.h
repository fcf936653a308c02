#pragma once

#include "decoder/config.h"
#include "espalier/native/layers.h"
#include "espalier/native/plugin.h"
#include "grammar/clues.h"
#include "grammar/inventory.h"

// The decoder of torch/network.h, for parsing without libtorch. Shapes name B utterances, their N
// tokens together, I items, H heads, a width d, and the F actions that depend on no utterance.
namespace espalier::cpu {

struct DecoderWeights {
  /// Throws ModelError if `weights` are not of these sizes.
  DecoderWeights(const native::Weights& weights, const Inventory& inventory,
                 const DecoderConfig& config);

  ActionSpace space;
  int width;
  int heads;
  /// The number of the ontology's items, and the item of the domain of each intent and slot.
  int item_count;
  std::vector<int> domain_items;

  /// A row for STOP, for each value that the model can imply, and for any OPEN and CLOSE.
  native::Tensor generated_inputs;
  native::Tensor generated_keys;
  native::Tensor copy_marks;  ///< [2, d], for START and END.
  native::Tensor own_items;   ///< [I, d], or empty if the encoder's are used.
  native::Linear item_context;
  native::Linear item_key;
  native::Linear copy_key;

  native::Norm self_norm;
  native::Attention self;
  native::Tensor self_bias;  ///< [max_distance + 1, H], by steps back.

  native::Norm cross_norm;
  native::Attention cross;
  native::Tensor cross_bias;  ///< [2 max_distance + 1, H], by distance from the cursor.

  native::Norm feed_norm;
  native::Linear expand;
  native::Linear contract;

  native::Norm state_norm;
  native::Linear gate;
  native::Tensor copy_bias;  ///< [2 max_distance + 1, 2], for START and END.
  ClueBonuses clue_bonuses;
};

struct ActionVectors {
  /// [F, d] each: what the action adds to the next step's input, and to every step's while it is
  /// open.
  native::Tensor inputs;
  native::Tensor contexts;
  /// [F, d]: what a state is multiplied with to score the action.
  native::Tensor keys;
  /// The intents' keys again, which are all scored at once.
  std::shared_ptr<const PackedLinear> intents;
};

/// `items` is [I, d].
ActionVectors action_vectors(const DecoderWeights& weights, native::ConstMatrix items);

/// All that the decoder reads of a batch.
struct DecoderInput {
  std::vector<native::Segment> texts;
  /// One for each utterance.
  std::vector<ActionVectors> actions;
  /// [2 N, d], for each token's START and END.
  native::Tensor copy_inputs;
  native::Tensor copy_keys;
  /// Each utterance's tokens, after `attended_items` items.
  native::KeysValues memory;
  int attended_items = 0;
};

/// `shared` serves if `encoded` has no items. Items that depend on the utterance say something
/// about it, so only those are attended to.
DecoderInput decoder_input(const DecoderWeights& weights, const ActionVectors& shared,
                           const native::Memory& encoded, native::Segments texts);

}  // namespace espalier::cpu

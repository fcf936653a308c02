#pragma once

#include <array>
#include <span>

#include "decoder/config.h"
#include "decoder/scorer.h"
#include "espalier/layers.h"
#include "grammar/inventory.h"

// Shapes name B utterances, T steps, n tokens, I items, a width d, and the F actions that do not
// depend on the utterance. Items are ordered intents, slots, domains.
namespace espalier {

/// A row for each of the F actions. Each tensor is [1, F, d], or [B, F, d] if the items are.
struct FixedVectors {
  /// What the action adds to the next step's input, and to every step's while it is open.
  torch::Tensor inputs;
  torch::Tensor contexts;
  /// What a state is multiplied with to score the action.
  torch::Tensor keys;
};

/// All that the decoder reads of a batch.
struct EncodedBatch {
  FixedVectors fixed;
  /// [B, 2n, d], for each token's START and END.
  torch::Tensor copy_inputs;
  torch::Tensor copy_keys;
  /// The tokens, after `attended_items` items.
  layers::AttentionMemory memory;
  std::int64_t attended_items = 0;
};

/// Section 3.3's decoder: one Transformer layer, and a gate among generating, selecting and
/// copying. Its parts are public so that each back end can run them in its own way.
class NetworkImpl : public torch::nn::Module {
 public:
  NetworkImpl(const Inventory& inventory, const DecoderConfig& config);

  /// `items` is [I, d] or [B, I, d].
  FixedVectors fixed_vectors(const torch::Tensor& items) const;

  /// Items that depend on the utterance say something about it, so only those are attended to.
  EncodedBatch read(FixedVectors fixed, const torch::Tensor& tokens, const torch::Tensor& lengths,
                    const torch::Tensor& items) const;

  /// The states [B, T, d] for `step_inputs` [B, T, 4], each of which sees only the steps up to its
  /// own.
  torch::Tensor forward(const EncodedBatch& encoded, const torch::Tensor& step_inputs) const;

  /// The log-probability of each of N legal actions. `steps` [N] numbers the state that each is
  /// legal in, counting through B and T, and each has one of `clues`.
  torch::Tensor log_probs(const EncodedBatch& encoded, const torch::Tensor& states,
                          const torch::Tensor& step_inputs, const torch::Tensor& steps,
                          const torch::Tensor& actions, std::span<const Clue> clues) const;

  /// For a back end that adds them to the logits itself. It waits for the device.
  ClueBonuses clue_bonuses() const;

  /// The tables that have a row for STOP, for each value that the model can imply, and for any
  /// OPEN and CLOSE.
  std::array<torch::Tensor, 2> generated_tables() const {
    return {generated_inputs_->weight, generated_keys_->weight};
  }

  /// The table that has a row for each item, if the model generates them. Else it is undefined.
  torch::Tensor generated_items() const {
    return own_items_ ? own_items_->weight : torch::Tensor();
  }

  const ActionSpace space;

  torch::nn::Embedding copy_marks = nullptr;  ///< [2, d], for START and END.
  layers::Linear copy_key = nullptr;

  torch::nn::LayerNorm self_norm = nullptr;
  layers::Attention self = nullptr;
  torch::nn::Embedding self_bias = nullptr;  ///< [max_distance + 1, H], by steps back.

  torch::nn::LayerNorm cross_norm = nullptr;
  layers::Attention cross = nullptr;
  torch::nn::Embedding cross_bias =
      nullptr;  ///< [2 max_distance + 1, H], by distance from the cursor.

  torch::nn::LayerNorm feed_norm = nullptr;
  layers::Linear expand = nullptr;
  layers::Linear contract = nullptr;

  torch::nn::LayerNorm state_norm = nullptr;
  layers::Linear gate = nullptr;
  torch::nn::Embedding copy_bias = nullptr;  ///< [2 max_distance + 1, 2], for START and END.

 private:
  torch::Tensor embed(const EncodedBatch& encoded, const torch::Tensor& step_inputs) const;

  /// [B, T, F + 2n]: a score for every action, legal or not.
  torch::Tensor logits(const EncodedBatch& encoded, const torch::Tensor& states,
                       const torch::Tensor& step_inputs) const;

  torch::Tensor dropped(const torch::Tensor& update) const;

  double dropout_;
  double key_scale_;
  /// The item of the domain of each intent and slot.
  torch::Tensor domain_items_;
  torch::nn::Embedding generated_inputs_ = nullptr;
  torch::nn::Embedding generated_keys_ = nullptr;
  /// Null with `copy_items`.
  torch::nn::Embedding own_items_ = nullptr;
  layers::Linear item_context_ = nullptr;
  layers::Linear item_key_ = nullptr;
  /// A row for each clue but `none`. Null without `rule_evidence`.
  torch::nn::Embedding clue_bonuses_ = nullptr;
};
TORCH_MODULE(Network);

/// [rows, step_inputs.size() / rows, 4]
torch::Tensor step_input_tensor(std::span<const StepInput> step_inputs, std::int64_t rows,
                                torch::Device device);

/// [actions.size()]
torch::Tensor action_tensor(std::span<const Action> actions, torch::Device device);

}  // namespace espalier

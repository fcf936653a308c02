#pragma once

#include <span>
#include <vector>

#include "engine/drafts/draft.h"
#include "espalier/layers.h"

namespace espalier {

/// One request, and the frame that it should be drafted as.
struct GoldDraft {
  /// Its first token, among the states of a batch.
  std::int64_t first;
  /// Of its tokens alone, from which the clauses' spans count too.
  Automaton automaton;
  std::span<const Clause> clauses;
};

/// Drafter, in training.
class DraftNetworkImpl : public torch::nn::Module {
 public:
  DraftNetworkImpl(const Inventory& inventory, int width);

  /// `states` is [N, width].
  torch::Tensor summed_loss(const torch::Tensor& states, std::span<const GoldDraft> requests);

 private:
  DraftLayout layout_;
  layers::Linear request_;
  layers::Linear token_;
  torch::nn::Embedding places_;
  torch::nn::Embedding previous_;
  torch::nn::Embedding intents_;
  layers::Linear next_;
  layers::Linear tags_;
  layers::Linear implied_;
  torch::nn::Embedding clue_bonuses_;
};
TORCH_MODULE(DraftNetwork);

}  // namespace espalier

#pragma once

#include <limits>
#include <optional>

#include "espalier/plugin.h"

namespace espalier::relanet {

/// What one round of interaction gives: logits for each token.
struct Round {
  torch::Tensor tags;     ///< [B, n, tags]
  torch::Tensor intents;  ///< [B, n, intents]
};

/// [B, intents]. More than half the tokens vote for an intent just when this median is positive.
inline torch::Tensor vote(const torch::Tensor& logits, const torch::Tensor& padding) {
  const auto real =
      logits.masked_fill(padding.unsqueeze(2), -std::numeric_limits<float>::infinity());
  const auto middle = padding.logical_not().sum(1).div(2, "floor").view({-1, 1, 1});
  const auto ranked = std::get<0>(real.sort(1, /*descending=*/true));
  return ranked.gather(1, middle.expand({-1, 1, logits.size(2)})).squeeze(1);
}

/// Equations 5 to 7.
inline torch::Tensor objective(const std::vector<Round>& rounds, const GoldLabels& gold) {
  constexpr double intent_share = 0.1;
  constexpr double slot_share = 0.9;
  constexpr double intent_constraint = 0.01;
  constexpr double slot_constraint = 1;
  const auto real = (gold.tags >= 0).unsqueeze(2);
  const auto wanted = gold.utterance.unsqueeze(1) * real;
  const auto gold_tags = gold.tags.clamp_min(0).unsqueeze(2);

  auto total = wanted.new_zeros({});
  std::optional<Round> before;
  for (const Round& round : rounds) {
    const auto tag_log_probs = round.tags.log_softmax(2).gather(2, gold_tags);
    auto slots = -(tag_log_probs * real).sum();
    auto intents = ((torch::softplus(round.intents) * real) - (round.intents * wanted)).sum();
    // The probabilities of the gold labels, which a later round should not lower.
    const Round sureness{tag_log_probs.exp() * real, round.intents.sigmoid() * wanted};
    if (before) {
      slots = slots + (slot_constraint * (before->tags - sureness.tags).relu().sum());
      intents = intents + (intent_constraint * (before->intents - sureness.intents).relu().sum());
    }
    before = sureness;
    total = total + (intent_share * intents) + (slot_share * slots);
  }
  return total;
}

}  // namespace espalier::relanet

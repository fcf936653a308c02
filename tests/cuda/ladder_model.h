#pragma once

#include "decoder/cuda/search_kernel.h"

namespace espalier::test {

/// A model for the search kernel that reads its scores from tables, by the action before.
struct LadderModel {
  int actions = 0;
  const float* logits = nullptr;  ///< [actions, actions]
  const float* gates = nullptr;   ///< [actions, gate_count]

  template <typename Block>
  ESPALIER_DEVICE void score(Block& block, const cuda::Questions& asked) const {
    cuda::share_out(block, asked.count, actions + gate_count, [&](int asker, int at) {
      cuda::Question& question = asked.each[asker];
      const int row = number(question.step_input.previous);
      if (at < question.branch_count()) {
        cuda::Branch& branch = question.branches[at];
        branch.score += logits[(row * actions) + number(branch.action)];
      } else if (const int gate = at - actions; gate >= 0) {
        question.gates[gate] = gates[(row * gate_count) + gate];
      }
    });
  }
};

/// Queues it on a GPU's default stream, and returns whether it could. It is null in a build that
/// cannot use a GPU.
[[gnu::weak]] bool launch_ladder(const cuda::SearchKernel<LadderModel>& kernel);

}  // namespace espalier::test

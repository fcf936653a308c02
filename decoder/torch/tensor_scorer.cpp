#include "decoder/torch/tensor_scorer.h"

#include <algorithm>

namespace espalier {
namespace {

/// `encoded` with the rows of `utterances`, so that each query has its own.
EncodedBatch select(const EncodedBatch& encoded, const torch::Tensor& utterances) {
  const auto rows = [&](const torch::Tensor& tensor) { return tensor.index_select(0, utterances); };
  const auto unless_shared = [&](const torch::Tensor& tensor) {
    return tensor.size(0) == 1 ? tensor : rows(tensor);
  };
  const FixedVectors& fixed = encoded.fixed;
  return {{unless_shared(fixed.inputs), unless_shared(fixed.contexts), unless_shared(fixed.keys)},
          rows(encoded.copy_inputs),
          rows(encoded.copy_keys),
          {rows(encoded.memory.keys), rows(encoded.memory.values), rows(encoded.memory.lengths)},
          encoded.attended_items};
}

class TensorScorer final : public Scorer {
 public:
  TensorScorer(const NetworkImpl& network, const EncodedBatch& encoded)
      : network_(network), encoded_(encoded) {}

  void score(std::span<const Query> queries, std::span<const Action> legal,
             std::span<const Clue> clues, std::span<float> log_probs) override {
    std::vector<StepInput> histories;
    std::vector<std::int64_t> utterances;
    std::vector<std::int64_t> askers;
    for (const Query& query : queries) {
      const auto first = std::ssize(histories);
      histories.push_back(query.step_input);
      for (int earlier = query.parent; earlier >= 0; earlier = asked_[earlier].parent) {
        histories.push_back(asked_[earlier].step_input);
      }
      std::reverse(histories.begin() + first, histories.end());
      askers.resize(query.legal.past, std::ssize(utterances));
      utterances.push_back(query.utterance);
    }
    asked_.insert(asked_.end(), queries.begin(), queries.end());

    const torch::Device device = encoded_.copy_keys.device();
    const EncodedBatch encoded = select(encoded_, torch::tensor(utterances, device));
    const auto step_inputs = step_input_tensor(histories, std::ssize(queries), device);
    const auto states = network_.forward(encoded, step_inputs);
    const auto scores =
        network_.log_probs(encoded, states.slice(1, -1), step_inputs.slice(1, -1),
                           torch::tensor(askers, device), action_tensor(legal, device), clues);
    std::copy_n(scores.cpu().data_ptr<float>(), log_probs.size(), log_probs.begin());
  }

 private:
  const NetworkImpl& network_;
  const EncodedBatch& encoded_;
  std::vector<Query> asked_;
};

}  // namespace

std::unique_ptr<Scorer> make_tensor_scorer(const NetworkImpl& network,
                                           const EncodedBatch& encoded) {
  return std::make_unique<TensorScorer>(network, encoded);
}

}  // namespace espalier

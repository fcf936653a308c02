#include "decoder/torch/tensor_scorer.h"

#include <algorithm>

namespace espalier {
namespace {

/// `evidence` with the rows of `utterances`, so that each query has its own.
Evidence select(const Evidence& evidence, const torch::Tensor& utterances) {
  const auto rows = [&](const torch::Tensor& tensor) { return tensor.index_select(0, utterances); };
  const auto unless_shared = [&](const torch::Tensor& tensor) {
    return tensor.size(0) == 1 ? tensor : rows(tensor);
  };
  const FixedVectors& fixed = evidence.fixed;
  return {{unless_shared(fixed.inputs), unless_shared(fixed.contexts), unless_shared(fixed.keys)},
          rows(evidence.copy_inputs),
          rows(evidence.copy_keys),
          {rows(evidence.memory.keys), rows(evidence.memory.values), rows(evidence.memory.lengths)},
          evidence.attended_items};
}

class TensorScorer final : public Scorer {
 public:
  TensorScorer(const NetworkImpl& network, const Evidence& evidence)
      : network_(network), evidence_(evidence) {}

  void score(std::span<const Query> queries, std::span<const Action> legal,
             std::span<float> log_probs) override {
    std::vector<Cue> histories;
    std::vector<std::int64_t> utterances;
    std::vector<std::int64_t> askers;
    for (const Query& query : queries) {
      const auto first = std::ssize(histories);
      histories.push_back(query.cue);
      for (int earlier = query.parent; earlier >= 0; earlier = asked_[earlier].parent) {
        histories.push_back(asked_[earlier].cue);
      }
      std::reverse(histories.begin() + first, histories.end());
      askers.resize(query.legal.past, std::ssize(utterances));
      utterances.push_back(query.utterance);
    }
    asked_.insert(asked_.end(), queries.begin(), queries.end());

    const torch::Device device = evidence_.copy_keys.device();
    const Evidence evidence = select(evidence_, torch::tensor(utterances, device));
    const auto cues = cue_tensor(histories, std::ssize(queries), device);
    const auto states = network_.forward(evidence, cues);
    const auto scores =
        network_.log_probs(evidence, states.slice(1, -1), cues.slice(1, -1),
                           torch::tensor(askers, device), action_tensor(legal, device));
    std::copy_n(scores.cpu().data_ptr<float>(), log_probs.size(), log_probs.begin());
  }

 private:
  const NetworkImpl& network_;
  const Evidence& evidence_;
  std::vector<Query> asked_;
};

}  // namespace

std::unique_ptr<Scorer> make_tensor_scorer(const NetworkImpl& network, const Evidence& evidence) {
  return std::make_unique<TensorScorer>(network, evidence);
}

}  // namespace espalier

#pragma once

#include <span>

#include "espalier/layers.h"
#include "training/draft_network.h"
#include "training/optimizer.h"
#include "training/training_data.h"

namespace espalier {

/// The boundary tagger in training, and its own optimiser.
class BoundaryLearner {
 public:
  /// With random weights.
  BoundaryLearner(const ModelInfo& info, const OptimizerConfig& config, torch::Device device);

  /// Starts from an earlier tagger's weights, as `take_boundary_weights` gives them. Its words must
  /// be the first of this one's. What it lacks stays random.
  void inherit(const ModelInfo& earlier, StoredTensors weights, bool with_drafts);

  /// One update, at `share` of the peak rates. `step` counts from 1.
  void learn(std::vector<BoundaryExample> examples, const Grammar& grammar,
             const WordDropout& dropout, std::int64_t step, double share);

  /// Each by the name that it has in a file, sharing its storage.
  NamedTensors weights() const;
  NamedTensors moments() const;

 private:
  struct Network : torch::nn::Module {
    Network(const ModelInfo& info, const BoundaryLayout& layout, torch::Device device);

    /// `rows` is [B, n, features], `matched` [B, n] and `lengths` [B]. Gives the BiLSTM's states,
    /// [B, n, 2 width].
    torch::Tensor forward(const torch::Tensor& rows, const torch::Tensor& matched,
                          const torch::Tensor& lengths);

    torch::nn::Embedding embedding;
    layers::BiLstm lstm;
    layers::Linear output;
    layers::Linear dressing;
    torch::nn::Embedding evidence;
    /// Null unless the model has drafts.
    DraftNetwork drafts = nullptr;
  };

  /// `examples` are in order of length.
  torch::Tensor summed_loss(std::span<const BoundaryExample> examples, const Grammar& grammar,
                            const WordDropout& dropout);

  torch::Device device_;
  BoundaryLayout layout_;
  Network network_;
  Optimizer optimizer_;
};

}  // namespace espalier

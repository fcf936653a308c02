#include "engine/learner.h"

#include <torch/utils.h>
#include <cmath>

#include "decoder/cuda/accelerator.h"
#include "engine/loss.h"
#include "engine/optimizer.h"

namespace espalier {
namespace {

/// Adam's moments for rare words decay into subnormal numbers, which are many times slower.
struct FlushSubnormals {
  FlushSubnormals() { at::globalContext().setFlushDenormal(true); }
  ~FlushSubnormals() { at::globalContext().setFlushDenormal(false); }
};

}  // namespace

Learner::Learner(const ModelInfo& info, const Registry& registry, const Blobs& initial,
                 std::uint64_t seed, const cuda::Accelerator* accelerator) try
    : seed_(seed),
      word_dropout_{info.options.number("word_dropout", 0, 0.9),
                    info.options.number("rare_count", 0, 1e6)} {
  torch::manual_seed(seed);
  model_ = std::make_unique<Model>(info, registry,
                                   accelerator != nullptr ? accelerator->device() : torch::kCPU);
  if (!initial.empty()) {
    restore(initial, state_of(*model_));
  }
  optimizer_ = std::make_unique<Optimizer>(*model_, info.options);
} catch (const c10::Error& error) {
  cuda::rethrow(error);
}

Learner::~Learner() = default;

void Learner::study(const TrainingData& data) {
  espalier::study(*model_, data);
}

double Learner::differentiate(const Batch& batch, const Grammar& grammar) {
  const std::size_t size = std::min(largest_piece_, batch.size());
  try {
    double loss = 0;
    for (std::size_t first = 0; first < batch.size(); first += size) {
      const auto piece = std::span(batch).subspan(first, std::min(size, batch.size() - first));
      const auto part = summed_loss(*model_, piece, grammar, word_dropout_) / std::ssize(batch);
      model_->backward(part);
      loss += part.item<double>();
    }
    return loss;
  } catch (const c10::Error& error) {
    if (size == 1 || !cuda::is_out_of_memory(error)) {
      throw;
    }
  }
  model_->zero_grad();
  largest_piece_ = (size + 1) / 2;
  return differentiate(batch, grammar);
}

double Learner::learn(const Batch& batch, const Grammar& grammar, std::int64_t step,
                      double share) try {
  const FlushSubnormals flush;
  torch::manual_seed((seed_ * 1000003) + step);
  const double loss = differentiate(batch, grammar);
  if (!std::isfinite(loss)) {
    throw Error("training diverged: the loss is not finite; try a lower learning_rate");
  }
  optimizer_->step(step, share);
  return loss;
} catch (const c10::Error& error) {
  cuda::rethrow(error);
}

Blobs Learner::weights(bool half) const {
  return store(state_of(*model_), half);
}

Blobs Learner::moments() const {
  return store(optimizer_->state());
}

void Learner::resume(const Blobs& weights, const Blobs& moments) {
  restore(weights, state_of(*model_));
  restore(moments, optimizer_->state());
}

}  // namespace espalier

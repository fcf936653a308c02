#include "training/learner.h"

#include <malloc.h>
#include <torch/utils.h>
#include <cmath>

#include "decoder/cuda/accelerator.h"
#include "layers/batched.h"
#include "tensor/loss.h"
#include "training/boundary_learner.h"
#include "training/initial_weights.h"
#include "training/optimizer.h"
#include "training/pretrained_source.h"
#include "training/weight_average.h"

namespace espalier {
namespace {

/// Adam's moments for rare words decay into subnormal numbers, which are many times slower.
struct FlushSubnormals {
  FlushSubnormals() { at::globalContext().setFlushDenormal(true); }
  ~FlushSubnormals() { at::globalContext().setFlushDenormal(false); }
};

/// While one lives, a GPU may round the factors of its products to TF32.
struct RoundedOnGpu {
  explicit RoundedOnGpu(bool wanted) { at::globalContext().setAllowTF32CuBLAS(wanted); }
  ~RoundedOnGpu() { at::globalContext().setAllowTF32CuBLAS(false); }
};

NamedTensors all_weights(const Model& model, const BoundaryLearner* boundaries) {
  NamedTensors all = state_of(model);
  all.merge(boundaries != nullptr ? boundaries->weights() : NamedTensors());
  return all;
}

NamedTensors all_moments(const Optimizer& optimizer, const BoundaryLearner* boundaries,
                         const WeightAverage* average) {
  NamedTensors all = optimizer.state();
  all.merge(boundaries != nullptr ? boundaries->moments() : NamedTensors());
  all.merge(average != nullptr ? average->state() : NamedTensors());
  return all;
}

}  // namespace

Learner::Learner(const ModelInfo& info, const TrainingConfig& config, const Registry& registry,
                 std::uint64_t seed, const cuda::Accelerator* accelerator) try
    : seed_(seed), word_dropout_(config.word_dropout), mixed_precision_(config.mixed_precision) {
  torch::manual_seed(seed);
  model_ = std::make_unique<Model>(info, registry,
                                   accelerator != nullptr ? accelerator->device() : torch::kCPU);
  const auto* language_model = model_->language_model();
  optimizer_ = std::make_unique<Optimizer>(*model_,
                                           language_model != nullptr
                                               ? language_model->stages()
                                               : std::vector<std::vector<torch::Tensor>>(),
                                           config.optimizer);
  if (!model_->is_tagger()) {
    const torch::NoGradGuard no_gradients;
    model_->eval();
    items_vary_ = model_->encode_sample(model_->prepare()).items.dim() == 3;
    model_->train();
  }
  if (info.has_boundary_tagger()) {
    boundaries_ = std::make_unique<BoundaryLearner>(info, config.optimizer, model_->device());
  }
  if (config.average > 0) {
    average_ = std::make_unique<WeightAverage>(all_weights(*model_, boundaries_.get()));
  }
} catch (const c10::Error& error) {
  cuda::rethrow(error);
}

Learner::~Learner() = default;

void Learner::show_labels(const TrainingData& data) {
  espalier::show_labels(*model_, data.examples(), data.grammar());
}

void Learner::inherit(const ModelInfo& earlier, StoredTensors weights, const Registry& registry,
                      bool with_drafts) {
  const StoredTensors of_boundaries = take_boundary_weights(weights);
  const Model model(earlier, registry);
  try {
    restore(weights, state_of(model));
    if (boundaries_ && !of_boundaries.empty()) {
      boundaries_->inherit(earlier, of_boundaries, with_drafts);
    }
  } catch (const ModelError& error) {
    throw ModelError(std::string("--set cannot change the sizes of the model that --init names; ") +
                     error.what());
  }
  espalier::inherit(model, *model_);
}

void Learner::load_pretrained(const std::filesystem::path& source, const pretrained::Spec& spec) {
  espalier::load_pretrained(source, spec, *model_->language_model());
}

std::size_t Learner::piece_size(const Batch& batch, const Inventory& inventory) const {
  // Tokens attend to items, and steps score them, so memory grows with the product of the two.
  constexpr std::size_t most_pairs = 12'000'000;
  // An utterance's own vectors for every item take about as much as so many more tokens.
  constexpr std::size_t own_items = 512;
  std::size_t longest = 1;
  for (const Example* example : batch) {
    longest = std::max({longest, example->utterance.tokens().size(), example->walk.size()});
  }
  const std::size_t whole = std::min(largest_piece_, batch.size());
  const std::size_t pairs_each = (longest + (items_vary_ ? own_items : 0)) * inventory.item_count();
  return model_->device().is_cpu() ? std::clamp<std::size_t>(most_pairs / pairs_each, 1, whole)
                                   : whole;
}

double Learner::differentiate(const Batch& batch, const Grammar& grammar) {
  const std::size_t size = piece_size(batch, grammar.inventory());
  try {
    double loss = 0;
    for (std::size_t first = 0; first < batch.size(); first += size) {
      const auto piece = std::span(batch).subspan(first, std::min(size, batch.size() - first));
      const auto part = summed_loss(*model_, piece, grammar, word_dropout_) / std::ssize(batch);
      model_->backward(part);
      loss += part.item<double>();
    }
    if (size < batch.size()) {
      // Such large pieces leave gaps in the heap that would grow to more than is in use.
      malloc_trim(0);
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
  const cpu::RoundedProducts rounded(mixed_precision_);
  const RoundedOnGpu rounded_there(mixed_precision_ && model_->device().is_cuda());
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

void Learner::learn_boundaries(std::vector<BoundaryExample> examples, const Grammar& grammar,
                               std::int64_t step, double share) try {
  if (boundaries_ && !examples.empty()) {
    const FlushSubnormals flush;
    torch::manual_seed((seed_ * 1000033) + step);
    boundaries_->learn(std::move(examples), grammar, word_dropout_, step, share);
  }
} catch (const c10::Error& error) {
  cuda::rethrow(error);
}

void Learner::add_to_average() {
  average_->add();
}

StoredTensors Learner::weights(bool half) const {
  return store(all_weights(*model_, boundaries_.get()), half);
}

StoredTensors Learner::averaged_weights(bool half) const {
  const NamedTensors last = all_weights(*model_, boundaries_.get());
  return store(average_ ? average_->in_place_of(last) : last, half);
}

StoredTensors Learner::moments() const {
  return store(all_moments(*optimizer_, boundaries_.get(), average_.get()));
}

void Learner::resume(const StoredTensors& weights, const StoredTensors& moments) {
  restore(weights, all_weights(*model_, boundaries_.get()));
  restore(moments, all_moments(*optimizer_, boundaries_.get(), average_.get()));
}

void set_tensor_threads(int threads) {
  torch::set_num_threads(threads);
}

}  // namespace espalier

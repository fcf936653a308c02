#include "engine/learner.h"

#include <torch/utils.h>
#include <cmath>

#include "decoder/cuda/accelerator.h"
#include "engine/model.h"
#include "engine/optimizer.h"

namespace espalier {
namespace {

/// A batch's gold walks, replayed through the automaton so that training masks as the search does.
struct Replay {
  /// [B, T], padded.
  std::vector<Cue> cues;
  /// Every legal action, and the place in `cues` of the step that it is legal in.
  std::vector<Action> legal;
  std::vector<std::int64_t> steps;
  /// The places in `legal` of the actions that were taken.
  std::vector<std::int64_t> gold;
};

Replay replay(std::span<const Example* const> batch, const Grammar& grammar) {
  std::size_t longest = 0;
  for (const Example* example : batch) {
    longest = std::max(longest, example->walk.size());
  }
  Replay result;
  for (const Example* example : batch) {
    const SpanTable spans = grammar.rules().match(example->utterance);
    const Automaton automaton = grammar.automaton(spans);
    State state;
    Action previous = Action::stop;
    for (const Action taken : example->walk) {
      automaton.legal(state, [&](Action action) {
        if (action == taken) {
          result.gold.push_back(std::ssize(result.legal));
        }
        result.legal.push_back(action);
      });
      result.steps.resize(result.legal.size(), std::ssize(result.cues));
      result.cues.push_back(cue_of(automaton, state, previous));
      state = automaton.advance(state, taken);
      previous = taken;
    }
    result.cues.resize(result.cues.size() + longest - example->walk.size());
  }
  return result;
}

/// Adam's moments for rare words decay into subnormal numbers, which are many times slower.
struct FlushSubnormals {
  FlushSubnormals() { at::globalContext().setFlushDenormal(true); }
  ~FlushSubnormals() { at::globalContext().setFlushDenormal(false); }
};

}  // namespace

Learner::Learner(const ModelInfo& info, const Registry& registry, const Blobs& initial,
                 std::uint64_t seed, const cuda::Accelerator* accelerator) try
    : seed_(seed), word_dropout_(info.options.number("word_dropout", 0, 0.9)) {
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

double Learner::differentiate(std::span<const Example* const> piece, const Grammar& grammar,
                              std::size_t batch_size) {
  std::vector<const Utterance*> utterances;
  std::ranges::transform(piece, std::back_inserter(utterances),
                         [](const Example* example) { return &example->utterance; });
  TokenBatch tokens = model_->tokenize(utterances);
  tokens.ids.masked_fill_(torch::rand(tokens.ids.sizes()) < word_dropout_, Vocabulary::unknown);
  const Replay gold = replay(piece, grammar);

  const torch::Device device = model_->device();
  const NetworkImpl& network = model_->network();
  const Evidence evidence = model_->read(std::move(tokens), model_->prepare());
  const auto cues = cue_tensor(gold.cues, std::ssize(piece), device);
  const auto log_probs =
      network.log_probs(evidence, network.forward(evidence, cues), cues,
                        torch::tensor(gold.steps, device), action_tensor(gold.legal, device));
  const auto taken = log_probs.index_select(0, torch::tensor(gold.gold, device));
  const auto loss = -taken.sum() / static_cast<std::int64_t>(batch_size);
  loss.backward();
  return loss.item<double>();
}

double Learner::differentiate_in_pieces(const Batch& batch, const Grammar& grammar) {
  const std::size_t size = std::min(largest_piece_, batch.size());
  try {
    double loss = 0;
    for (std::size_t first = 0; first < batch.size(); first += size) {
      const auto piece = std::span(batch).subspan(first, std::min(size, batch.size() - first));
      loss += differentiate(piece, grammar, batch.size());
    }
    return loss;
  } catch (const c10::Error& error) {
    if (size == 1 || !cuda::is_out_of_memory(error)) {
      throw;
    }
  }
  model_->zero_grad();
  largest_piece_ = (size + 1) / 2;
  return differentiate_in_pieces(batch, grammar);
}

double Learner::learn(const Batch& batch, const Grammar& grammar, std::int64_t step,
                      double share) try {
  const FlushSubnormals flush;
  torch::manual_seed((seed_ * 1000003) + step);
  const double loss = differentiate_in_pieces(batch, grammar);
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

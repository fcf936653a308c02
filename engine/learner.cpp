#include "engine/learner.h"

#include <torch/utils.h>
#include <cmath>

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

Replay replay(const Batch& batch, const Grammar& grammar) {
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
                 std::uint64_t seed)
    : seed_(seed), word_dropout_(info.options.number("word_dropout", 0, 0.9)) {
  torch::manual_seed(seed);
  model_ = std::make_unique<Model>(info, registry);
  if (!initial.empty()) {
    restore(initial, state_of(*model_));
  }
  optimizer_ = std::make_unique<Optimizer>(*model_, info.options);
}

Learner::~Learner() = default;

double Learner::learn(const Batch& batch, const Grammar& grammar, std::int64_t step, double share) {
  const FlushSubnormals flush;
  torch::manual_seed((seed_ * 1000003) + step);
  std::vector<const Utterance*> utterances;
  std::ranges::transform(batch, std::back_inserter(utterances),
                         [](const Example* example) { return &example->utterance; });
  const TokenBatch tokens = model_->tokenize(utterances);
  tokens.ids.masked_fill_(torch::rand(tokens.ids.sizes()) < word_dropout_, Vocabulary::unknown);
  const Replay gold = replay(batch, grammar);

  const NetworkImpl& network = model_->network();
  const Memory memory = model_->encode(tokens, model_->prepare());
  const Evidence evidence = network.read(network.fixed_vectors(memory.items), memory.tokens,
                                         tokens.lengths, memory.items);
  const auto cues = cue_tensor(gold.cues, std::ssize(batch));
  const auto log_probs = network.log_probs(evidence, network.forward(evidence, cues), cues,
                                           torch::tensor(gold.steps), action_tensor(gold.legal));
  const auto loss = -log_probs.index_select(0, torch::tensor(gold.gold)).sum() / std::ssize(batch);
  if (!std::isfinite(loss.item<double>())) {
    throw Error("training diverged: the loss is not finite; try a lower learning_rate");
  }
  loss.backward();
  optimizer_->step(step, share);
  return loss.item<double>();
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

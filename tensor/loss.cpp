#include "tensor/loss.h"

#include <set>

namespace espalier {
namespace {

using Examples = std::span<const Example* const>;

/// A batch's gold walks, replayed through the automaton so that training masks as the search does.
struct Replay {
  /// [B, T], padded.
  std::vector<StepInput> step_inputs;
  /// Every legal action, its clue, and the place in `step_inputs` of the step that it is legal in.
  std::vector<Action> legal;
  std::vector<Clue> clues;
  std::vector<std::int64_t> steps;
  /// The places in `legal` of the actions that were taken.
  std::vector<std::int64_t> gold;
};

Replay replay(Examples batch, std::span<const SpanTable> spans, const Grammar& grammar) {
  std::size_t longest = 0;
  for (const Example* example : batch) {
    longest = std::max(longest, example->walk.size());
  }
  Replay result;
  for (auto own = spans.begin(); const Example* example : batch) {
    const Automaton automaton = grammar.automaton(*own++);
    State state;
    Action previous = Action::stop;
    for (const Action taken : example->walk) {
      automaton.scored(state, [&](Action action) {
        if (action == taken) {
          result.gold.push_back(std::ssize(result.legal));
        }
        result.legal.push_back(action);
        result.clues.push_back(automaton.clue(state, action));
      });
      result.steps.resize(result.legal.size(), std::ssize(result.step_inputs));
      result.step_inputs.push_back(step_input_of(automaton, state, previous));
      state = automaton.advance(state, taken);
      previous = taken;
    }
    result.step_inputs.resize(result.step_inputs.size() + longest - example->walk.size());
  }
  return result;
}

torch::Tensor walk_loss(const Model& model, TokenBatch tokens, Examples examples,
                        const Replay& gold) {
  const torch::Device device = model.device();
  const NetworkImpl& network = model.network();
  const EncodedBatch encoded = model.read(std::move(tokens), model.prepare());
  const auto step_inputs = step_input_tensor(gold.step_inputs, std::ssize(examples), device);
  const auto log_probs = network.log_probs(encoded, network.forward(encoded, step_inputs),
                                           step_inputs, layers::send(gold.steps, device),
                                           action_tensor(gold.legal, device), gold.clues);
  return -log_probs.index_select(0, layers::send(gold.gold, device)).sum();
}

Marks marks_of(const Example& example, const LabelSet& labels, const Grammar& grammar) {
  return labels.marks_of(clauses_of(example.walk, grammar.inventory().actions()),
                         example.utterance.size());
}

GoldLabels gold_labels(const LabelSet& labels, torch::IntArrayRef shape, Examples examples,
                       const Grammar& grammar) {
  constexpr std::int64_t ignored = -100;
  GoldLabels gold{torch::full(shape, ignored, torch::kLong),
                  torch::zeros({std::ssize(examples), std::ssize(labels.utterances())})};
  auto tags = gold.tags.accessor<std::int64_t, 2>();
  auto holding = gold.utterance.accessor<float, 2>();
  for (std::int64_t row = 0; row < std::ssize(examples); ++row) {
    const Marks marks = marks_of(*examples[row], labels, grammar);
    std::ranges::copy(marks.tags, tags[row].data());
    for (const int label : marks.utterance) {
      holding[row][label] = 1;
    }
  }
  return gold;
}

void hide_words(Examples examples, const WordDropout& dropout, const torch::Tensor& ids) {
  const auto chances = torch::zeros(ids.sizes());
  auto rows = chances.accessor<float, 2>();
  for (std::int64_t row = 0; const Example* example : examples) {
    std::ranges::transform(example->counts, rows[row++].data(),
                           [&](int count) { return static_cast<float>(dropout.chance(count)); });
  }
  ids.masked_fill_(torch::rand(ids.sizes()) < chances, Vocabulary::unknown);
}

}  // namespace

torch::Tensor summed_loss(const Model& model, Examples examples, const Grammar& grammar,
                          const WordDropout& dropout) {
  std::vector<SpanTable> spans;
  std::vector<MatchedText> texts;
  for (const Example* example : examples) {
    spans.push_back(grammar.rules().match(example->utterance, grammar.overlay(example->lists)));
    texts.push_back({&example->utterance, grammar.evidence(spans.back())});
  }
  TokenBatch tokens = model.tokenize(texts);
  hide_words(examples, dropout, tokens.ids);
  if (!model.is_tagger()) {
    return walk_loss(model, std::move(tokens), examples, replay(examples, spans, grammar));
  }
  const GoldLabels gold = gold_labels(model.labels(), tokens.ids.sizes(), examples, grammar);
  return model.label_loss(std::move(tokens), model.prepare(), gold);
}

void show_labels(Model& model, Examples examples, const Grammar& grammar) {
  if (!model.is_tagger()) {
    return;
  }
  std::vector<RowLabels> rows;
  rows.reserve(examples.size());
  for (const Example* example : examples) {
    Marks marks = marks_of(*example, model.labels(), grammar);
    std::set<int> spans;
    for (const int tag : marks.tags) {
      if (tag != outside_tag) {
        spans.insert(label_of(tag));
      }
    }
    rows.push_back({{spans.begin(), spans.end()}, std::move(marks.utterance)});
  }
  model.study(rows);
}

}  // namespace espalier

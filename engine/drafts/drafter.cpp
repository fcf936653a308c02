#include "engine/drafts/drafter.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/rows.h"

namespace espalier {
namespace {

using native::ConstMatrix;
using native::Tensor;

/// A row for each input: the largest of its tokens' states.
Tensor max_pooled(ConstMatrix states, std::span<const DraftInput> inputs) {
  Tensor pooled(static_cast<int>(inputs.size()), states.columns);
  for (int row = 0; const DraftInput& input : inputs) {
    cpu::column_maxima(states.row_block(input.rows), pooled[row++]);
  }
  return pooled;
}

/// Gives `draft` its walk. Returns whether that is legal.
bool spell(Draft& draft, const Automaton& choice, int max_steps) {
  const std::vector<Action>& walk = draft.result.walks.front().actions =
      linearize(draft.clauses, choice.grammar.actions);
  State state;
  return std::ranges::all_of(walk, [&](Action action) {
    const bool is_legal = choice.allows(state, action) && choice.fits(state, action, max_steps);
    state = is_legal ? choice.advance(state, action) : state;
    return is_legal;
  });
}

}  // namespace

Drafter::Scores::Scores(const native::Weights& weights, int width, int rows)
    : weight(weights.read("weight", {rows, width})), bias(weights.read("bias", {rows})) {}

void Drafter::Scores::of(std::span<const float> hidden, std::span<const int> rows,
                         float* logits) const {
  cpu::dot_rows(hidden, weight, rows, logits);
  for (const int row : rows) {
    *logits++ += bias.data[row];
  }
}

Drafter::Drafter(const Inventory& inventory, const native::Weights& weights, int width)
    : layout_(inventory),
      request_(weights / "request", width, width),
      token_(weights / "token", width, width),
      places_(weights.read("places.weight", {most_drafted_intents + 1, width})),
      previous_(weights.read("previous.weight", {layout_.intent_rows(), width})),
      intents_(weights.read("intents.weight", {layout_.intent_rows(), width})),
      next_(weights / "next", width, layout_.intent_rows()),
      tags_(weights / "tags", width, layout_.tag_rows()),
      implied_(weights / "implied", width, layout_.implied_rows()) {
  const Tensor bonuses = weights.read("clue_bonuses.weight", {clue_count, 1});
  std::copy_n(bonuses.data, clue_count, std::begin(clue_bonuses_.by_clue));
}

bool Drafter::add_clause(IntentId intent, double probability, std::span<const float> context,
                         ConstMatrix tokens, const Automaton& support, Draft& draft) const {
  const DraftChoices choices(support, intent);
  // A row for each token, and then one for the implied values.
  const Tensor hidden(tokens.rows + 1, tokens.columns);
  for (int token = 0; token < tokens.rows; ++token) {
    cpu::add(tokens[token], context, hidden[token]);
  }
  std::ranges::copy(context, hidden[tokens.rows].begin());
  cpu::activate_rows(native::Activation::relu, hidden);

  std::vector<float> logits(choices.tag_rows().size());
  std::vector<int> tags(tokens.rows);
  std::vector<double> of_tags(tokens.rows);
  for (int token = 0; token < tokens.rows; ++token) {
    tags_.of(hidden[token], choices.tag_rows(), logits.data());
    for (auto logit = logits.begin(); const Clue clue : choices.clues(token)) {
      *logit++ += clue == DraftChoices::barred ? impossible : clue_bonuses_[clue];
    }
    const cpu::Likeliest best = cpu::likeliest(logits);
    tags[token] = best.place;
    of_tags[token] = best.probability;
  }
  std::optional<std::vector<Filling>> fillings = choices.spans_of(tags);
  if (!fillings) {
    return false;
  }

  Walk& walk = draft.result.walks.front();
  const auto with_tags = [&](int first, int past) {
    return std::reduce(of_tags.begin() + first, of_tags.begin() + std::min(past, tokens.rows),
                       probability, std::multiplies());
  };
  for (const Filling& filling : *fillings) {
    // The tag after a span says that it ends there.
    walk.slot_probabilities.push_back(with_tags(filling.span.first, filling.span.last + 2));
  }
  double of_clause = with_tags(0, tokens.rows);
  for (const Filling& value : choices.implied()) {
    std::array<float, 2> parts = {};
    implied_.of(hidden[tokens.rows],
                std::array{DraftLayout::row_of(value.slot), layout_.row_of(value.value)},
                parts.data());
    const float log_odds = parts[0] + parts[1];
    const double of_choice = 1 / (1 + std::exp(-std::abs(log_odds)));
    of_clause *= of_choice;
    if (log_odds > 0) {
      fillings->push_back(value);
      walk.slot_probabilities.push_back(probability * of_choice);
    }
  }
  walk.intent_probabilities.push_back(of_clause);
  walk.probability *= of_clause;
  draft.clauses.push_back({intent, std::move(*fillings)});
  return true;
}

std::vector<std::optional<Draft>> Drafter::draft(ConstMatrix states,
                                                 std::span<const DraftInput> inputs, double least,
                                                 int max_steps) const {
  const Tensor requests = request_(max_pooled(states, inputs));
  const Tensor tokens = token_(states);
  std::vector<std::optional<Draft>> drafts(
      inputs.size(), Draft{{}, {.walks = {{.probability = 1}}, .drafted = true}});
  std::vector<int> open(inputs.size());
  std::iota(open.begin(), open.end(), 0);
  for (int place = 0; !open.empty(); ++place) {
    const Tensor contexts = gather(requests, open);
    native::add(places_.row_block(place, 1), contexts);
    for (int row = 0; row < contexts.rows; ++row) {
      const std::vector<Clause>& before = drafts[open[row]]->clauses;
      const int previous =
          before.empty() ? DraftLayout::no_intent : DraftLayout::row_of(before.back().intent);
      cpu::add(contexts[row], previous_[previous], contexts[row]);
    }
    const Tensor hidden = Tensor::copy_of(contexts);
    cpu::activate_rows(native::Activation::relu, hidden);
    const Tensor logits = next_(hidden);

    std::vector<int> still_open;
    for (int row = 0; row < contexts.rows; ++row) {
      const auto& [rows, masks] = inputs[open[row]];
      std::optional<Draft>& draft = drafts[open[row]];
      double& so_far = draft->result.walks.front().probability;
      const auto [next, probability] = cpu::likeliest(logits[row]);
      if (place == 0) {
        draft->result.empty_probability =
            probability * std::exp(logits[row][DraftLayout::no_intent] - logits[row][next]);
      }
      bool holds = so_far * probability >= least;
      if (next == DraftLayout::no_intent) {
        so_far *= probability;
        holds = holds && place > 0 && spell(*draft, masks.choice, max_steps);
      } else {
        cpu::add(contexts[row], intents_[next], contexts[row]);
        holds = holds && place < most_drafted_intents &&
                add_clause(DraftLayout::intent_at(next), probability, contexts[row],
                           tokens.row_block(rows), masks.support, *draft) &&
                so_far >= least;
      }
      if (!holds) {
        draft.reset();
      } else if (next != DraftLayout::no_intent) {
        still_open.push_back(open[row]);
      }
    }
    open = std::move(still_open);
  }
  return drafts;
}

}  // namespace espalier

#include "engine/drafts/drafter.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/rows.h"

namespace espalier {
namespace {

using native::ConstMatrix;
using native::Tensor;

/// A row for each request: the largest of its tokens' states.
Tensor max_pooled(ConstMatrix states, native::Segments requests) {
  Tensor pooled(static_cast<int>(requests.size()), states.columns);
  for (int row = 0; const native::Segment tokens : requests) {
    cpu::column_maxima(states.row_block(tokens), pooled[row++]);
  }
  return pooled;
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
    : layout_{inventory.actions()},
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

void Drafter::score_clause(DraftedIntents::Intent& intent, std::span<const float> context,
                           ConstMatrix tokens, const Automaton& support,
                           DraftScores& scores) const {
  const DraftChoices choices(support, intent.id);
  // A row for each token, and then one for the implied values.
  const Tensor hidden(tokens.rows + 1, tokens.columns);
  for (int token = 0; token < tokens.rows; ++token) {
    cpu::add(tokens[token], context, hidden[token]);
  }
  std::ranges::copy(context, hidden[tokens.rows].begin());
  cpu::activate_rows(native::Activation::relu, hidden);

  constexpr int most_tags = 1 + (2 * Limits::slots_per_intent);
  std::array<int, most_tags> rows;
  std::array<float, most_tags> logits;
  const int count = choices.tag_count();
  for (int tag = 0; tag < count; ++tag) {
    rows[tag] = choices.row_of(tag);
  }
  intent.first_tag = static_cast<int>(scores.tags.size());
  for (int token = 0; token < tokens.rows; ++token) {
    tags_.of(hidden[token], std::span(rows).first(count), logits.data());
    for (int tag = 0; tag < count; ++tag) {
      const Clue clue = choices.clue(token, tag);
      logits[tag] += clue == DraftChoices::barred ? impossible : clue_bonuses_[clue];
    }
    const auto [tag, probability] = cpu::likeliest(std::span(logits).first(count));
    scores.tags.push_back({tag, probability});
  }

  intent.first_implied = static_cast<int>(scores.implied.size());
  choices.for_each_implied([&](SlotId slot, ValueId value) {
    implied_.of(hidden[tokens.rows], std::array{DraftLayout::row_of(slot), layout_.row_of(value)},
                logits.data());
    scores.implied.push_back(logits[0] + logits[1]);
  });
}

DraftScores Drafter::score(ConstMatrix states, const DraftInputs& inputs, float least) const {
  const Tensor requests = request_(max_pooled(states, inputs.rows));
  const Tensor tokens = token_(states);
  DraftScores scores{std::vector<DraftedIntents>(requests.rows)};
  std::vector<int> open(requests.rows);
  std::iota(open.begin(), open.end(), 0);
  for (int place = 0; !open.empty(); ++place) {
    const Tensor contexts = gather(requests, open);
    native::add(places_.row_block(place, 1), contexts);
    for (int row = 0; row < contexts.rows; ++row) {
      cpu::add(contexts[row], previous_[scores.requests[open[row]].last_row()], contexts[row]);
    }
    const Tensor hidden = Tensor::copy_of(contexts);
    cpu::activate_rows(native::Activation::relu, hidden);
    const Tensor logits = next_(hidden);

    for (int row = 0; const int request : open) {
      DraftedIntents& chosen = scores.requests[request];
      const auto [next, probability] = cpu::likeliest(logits[row]);
      chosen.take({next, probability},
                  probability * std::exp(logits[row][DraftLayout::no_intent] - logits[row][next]),
                  least);
      if (chosen.is_open) {
        cpu::add(contexts[row], intents_[next], contexts[row]);
        score_clause(chosen.intents[place], contexts[row], tokens.row_block(inputs.rows[request]),
                     inputs.masks[request].support, scores);
      }
      ++row;
    }
    std::erase_if(open, [&](int request) { return !scores.requests[request].is_open; });
  }
  return scores;
}

}  // namespace espalier

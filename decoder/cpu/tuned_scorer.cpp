#include "decoder/cpu/tuned_scorer.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "kernels/attention.h"
#include "kernels/packed_linear.h"
#include "kernels/rows.h"

// NetworkImpl::forward and log_probs for the newest step alone, with a row for each query. A
// step's keys and values are written once, and later steps reach them through their parents.
namespace espalier::cpu {
namespace {

/// Grows to the largest size asked of it, and keeps what it held.
class Buffer {
 public:
  Matrix shaped(int rows, int columns) {
    if (const auto size = static_cast<std::size_t>(rows) * columns; size > values_.size()) {
      values_.resize(size);
    }
    return {values_.data(), rows, columns};
  }

  /// With each row in cache lines of its own, so that loading one never waits for a store to
  /// another.
  Matrix padded(int rows, int columns) {
    return shaped(rows, whole_cache_lines(columns)).column_block(0, columns);
  }

 private:
  hwy::AlignedVector<float> values_;
};

struct Workspace {
  Buffer stream, normed, queries, mixed, inner, weights, gates, intent_logits;
  /// For every query so far: its key and value side by side, and its parent.
  Buffer cache;
  std::vector<int> parents;
  std::vector<int> lineage;
  std::vector<int> keys;
};

/// A thread keeps its workspace for the next batch, unless a long, wide search has grown it.
constexpr std::size_t most_kept_steps = 16384;

int cursor_row(int token, int cursor) {
  return std::clamp(token - cursor, -max_distance, max_distance) + max_distance;
}

/// Whether an intent may come next.
bool is_between_slots(const Query& query) {
  return query.step_input.slot == Action::stop;
}

/// How many of a query's legal actions are behind each gate.
using GateCounts = std::array<std::size_t, gate_count>;

/// Turns logits into log-probabilities. A gate with no action is shut.
void normalize(const GateCounts& counts, std::span<float> gates, std::span<float> scores) {
  for (int gate = 0; gate < gate_count; ++gate) {
    gates[gate] = counts[gate] > 0 ? gates[gate] : impossible;
  }
  const bool one_gate = std::ranges::max(counts) == scores.size();
  const float all_gates = one_gate ? std::ranges::max(gates) : log_sum_exp(gates);
  for (int gate = 0; gate < gate_count; ++gate) {
    if (const std::span<float> group = scores.first(counts[gate]); !group.empty()) {
      log_softmax(group, gates[gate] - all_gates);
    }
    scores = scores.subspan(counts[gate]);
  }
}

class TunedScorer final : public Scorer {
 public:
  TunedScorer(const DecoderWeights& weights, const DecoderInput& input, Workspace& workspace)
      : network_(weights),
        input_(input),
        work_(workspace),
        width_(weights.width),
        heads_(weights.heads),
        head_width_(width_ / heads_),
        attention_scale_(1 / std::sqrt(static_cast<float>(head_width_))) {
    work_.parents.clear();
  }

  ~TunedScorer() override {
    if (work_.parents.size() > most_kept_steps) {
      work_ = {};
    }
  }

  void score(std::span<const Query> queries, std::span<const Action> legal,
             std::span<const Clue> clues, std::span<float> log_probs) override {
    const int rows = static_cast<int>(queries.size());
    const Matrix x = work_.stream.shaped(rows, width_);
    embed(queries, x);
    attend_to_history(queries, x);
    attend_to_memory(queries, x);

    const Matrix inner = work_.inner.shaped(rows, network_.expand.packed().outputs());
    network_.expand.packed().apply(normed(network_.feed_norm, x), inner, {.relu = true});
    network_.contract.packed().apply(inner, x, {.accumulate = true});

    const Matrix states = normed(network_.state_norm, x);
    const Matrix gates = work_.gates.padded(rows, gate_count);
    network_.gate.packed().apply(states, gates);
    const Matrix intents = intent_logits(queries, states);
    for (int row = 0, between = 0; row < rows; ++row) {
      const Query& query = queries[row];
      const auto [first, past] = query.legal;
      const std::span<float> scores = log_probs.subspan(first, past - first);
      const auto counts = write_logits(
          query, states[row], is_between_slots(query) ? intents[between++] : std::span<float>(),
          legal.subspan(first, past - first), clues.subspan(first, past - first), scores);
      normalize(counts, gates[row], scores);
    }
  }

 private:
  /// The rows of `table` for one utterance's START and END actions.
  ConstMatrix copies_of(ConstMatrix table, int utterance) const {
    const Segment text = input_.texts[utterance];
    return table.row_block(2 * text.first, 2 * text.count);
  }

  std::span<const float> input_of(Action action, int utterance) const {
    const int copy = number(action) - network_.space.first_copy;
    return copy < 0 ? input_.actions[utterance].inputs[number(action)]
                    : copies_of(input_.copy_inputs, utterance)[copy];
  }

  void embed(std::span<const Query> queries, Matrix x) const {
    for (int row = 0; const Query& query : queries) {
      const Matrix contexts = input_.actions[query.utterance].contexts;
      add(input_of(query.step_input.previous, query.utterance),
          contexts[number(query.step_input.intent)], x[row]);
      add(x[row], contexts[number(query.step_input.slot)], x[row]);
      ++row;
    }
  }

  Matrix normed(const native::Norm& norm, ConstMatrix x) {
    const Matrix out = work_.normed.shaped(x.rows, width_);
    norm.apply(x, {}, out);
    return out;
  }

  void attend_to_history(std::span<const Query> queries, Matrix x) {
    const int first = static_cast<int>(work_.parents.size());
    const Matrix cache = work_.cache.shaped(first + x.rows, 2 * width_);
    const Matrix input = normed(network_.self_norm, x);
    const Matrix projected = work_.queries.shaped(x.rows, width_);
    network_.self.query.packed().apply(input, projected, {.scale = attention_scale_});
    network_.self.key_value.packed().apply(input, cache.row_block(first, x.rows));

    const Matrix mixed = work_.mixed.shaped(x.rows, width_);
    for (int row = 0; row < x.rows; ++row) {
      work_.parents.push_back(queries[row].parent);
      work_.lineage.clear();
      for (int step = first + row; step >= 0; step = work_.parents[step]) {
        work_.lineage.push_back(step);
      }
      attend_to_lineage(cache, projected.row_block(row, 1), mixed.row_block(row, 1));
    }
    network_.self.output.packed().apply(mixed, x, {.accumulate = true});
  }

  /// One query reads the rows `work_.lineage` of the cache, newest first.
  void attend_to_lineage(Matrix cache, Matrix projected, Matrix mixed) {
    const Matrix weights = work_.weights.padded(heads_, static_cast<int>(work_.lineage.size()));
    for (int head = 0; head < heads_; ++head) {
      dot_rows(head_of(projected, head)[0], head_of(cache, head), work_.lineage,
               weights[head].data());
      for (int back = 0; back < weights.columns; ++back) {
        weights[head][back] += network_.self_bias[std::min(back, max_distance)][head];
      }
    }
    softmax_rows(weights);
    for (int head = 0; head < heads_; ++head) {
      mix_rows(weights[head].data(), head_of(cache, heads_ + head), work_.lineage,
               head_of(mixed, head)[0]);
    }
  }

  void attend_to_memory(std::span<const Query> queries, Matrix x) {
    const Matrix projected = work_.queries.shaped(x.rows, width_);
    const Matrix mixed = work_.mixed.shaped(x.rows, width_);
    network_.cross.query.packed().apply(normed(network_.cross_norm, x), projected,
                                        {.scale = attention_scale_});
    for (int first = 0, count = 0; first < x.rows; first += count) {
      count = 1;
      while (first + count < x.rows &&
             queries[first + count].utterance == queries[first].utterance) {
        ++count;
      }
      attend_to_utterance(queries.subspan(first, count), projected.row_block(first, count),
                          mixed.row_block(first, count));
    }
    network_.cross.output.packed().apply(mixed, x, {.accumulate = true});
  }

  /// One utterance's whole beam reads its memory at once.
  void attend_to_utterance(std::span<const Query> beam, Matrix projected, Matrix mixed) {
    const AttentionHeads memory = heads_of(input_.memory, beam.front().utterance, heads_);
    const int items = input_.attended_items;
    const Matrix scores = work_.weights.padded(projected.rows * heads_, memory.length());
    for (int row = 0; row < scores.rows; ++row) {
      const int cursor = beam[row / heads_].step_input.cursor;
      const int head = row % heads_;
      std::fill_n(scores[row].begin(), items, 0.0F);
      for (int at = items; at < scores.columns; ++at) {
        scores[row][at] = network_.cross_bias[cursor_row(at - items, cursor)][head];
      }
    }
    attend_to(memory, projected, scores, mixed);
  }

  const PackedLinear& intents_of(int utterance) const { return *input_.actions[utterance].intents; }

  /// Every intent's logit, with a row for each query that is between slots. Where the utterances
  /// share their items, that is one product.
  Matrix intent_logits(std::span<const Query> queries, ConstMatrix states) {
    const Matrix chosen = work_.mixed.shaped(states.rows, width_);
    const Matrix logits = work_.intent_logits.shaped(states.rows, intents_of(0).outputs());
    const bool shared = input_.attended_items == 0;
    int count = 0;
    for (int row = 0; row < states.rows; ++row) {
      if (is_between_slots(queries[row]) && shared) {
        std::ranges::copy(states[row], chosen[count++].begin());
      } else if (is_between_slots(queries[row])) {
        intents_of(queries[row].utterance)
            .apply(states.row_block(row, 1), logits.row_block(count++, 1));
      }
    }
    if (shared) {
      intents_of(0).apply(chosen.row_block(0, count), logits.row_block(0, count));
    }
    return logits;
  }

  GateCounts write_logits(const Query& query, std::span<const float> state,
                          std::span<const float> of_intents, std::span<const Action> legal,
                          std::span<const Clue> clues, std::span<float> logits) const {
    const ActionSpace& space = network_.space;
    const auto below = [&](int action) -> std::size_t {
      return std::ranges::lower_bound(legal, Action{action}) - legal.begin();
    };
    const std::size_t generated = below(space.first_intent);
    const std::size_t first_slot = of_intents.empty() ? generated : below(space.first_slot);
    const std::size_t fixed = below(space.first_copy);

    const auto score_by = [&](ConstMatrix table, int origin, std::size_t first, std::size_t past) {
      work_.keys.clear();
      for (const Action action : legal.subspan(first, past - first)) {
        work_.keys.push_back(number(action) - origin);
      }
      dot_rows(state, table, work_.keys, logits.data() + first);
    };
    score_by(input_.actions[query.utterance].keys, 0, 0, generated);
    for (std::size_t at = generated; at < first_slot; ++at) {
      logits[at] = of_intents[number(legal[at]) - space.first_intent];
    }
    score_by(input_.actions[query.utterance].keys, 0, first_slot, fixed);
    score_by(copies_of(input_.copy_keys, query.utterance), space.first_copy, fixed, legal.size());
    for (std::size_t at = fixed; at < legal.size(); ++at) {
      const int distance = cursor_row(space.token(legal[at]), query.step_input.cursor);
      logits[at] += network_.copy_bias[distance][work_.keys[at - fixed] % 2];
      logits[at] += network_.clue_bonuses[clues[at]];
    }
    return {generated, fixed - generated, legal.size() - fixed};
  }

  Matrix head_of(Matrix all, int head) const {
    return all.column_block(head * head_width_, head_width_);
  }

  const DecoderWeights& network_;
  const DecoderInput& input_;
  Workspace& work_;
  int width_;
  int heads_;
  int head_width_;
  float attention_scale_;
};

}  // namespace

std::unique_ptr<Scorer> make_tuned_scorer(const DecoderWeights& weights,
                                          const DecoderInput& input) {
  thread_local Workspace workspace;
  return std::make_unique<TunedScorer>(weights, input, workspace);
}

}  // namespace espalier::cpu

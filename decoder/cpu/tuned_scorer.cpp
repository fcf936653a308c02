#include "decoder/cpu/tuned_scorer.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "layers/packed_linear.h"
#include "layers/tensor_view.h"

// NetworkImpl::forward and log_probs for the newest step alone, with a row for each query. A
// step's keys and values are written once, and later steps reach them through their parents.
namespace espalier::cpu {
namespace {

constexpr int reach = NetworkImpl::reach;

/// Grows to the largest size asked of it, and keeps what it held.
class Buffer {
 public:
  Matrix shaped(int rows, int columns) {
    if (const auto size = static_cast<std::size_t>(rows) * columns; size > values_.size()) {
      values_.resize(size);
    }
    return {values_.data(), rows, columns};
  }

 private:
  hwy::AlignedVector<float> values_;
};

struct Workspace {
  Buffer stream, normed, queries, mixed, inner, weights, gates;
  /// For every query so far: its key and value side by side, and its parent.
  Buffer cache;
  std::vector<int> parents;
  std::vector<int> lineage;
};

int cursor_row(int token, int cursor) {
  return std::clamp(token - cursor, -reach, reach) + reach;
}

class TunedScorer final : public Scorer {
 public:
  TunedScorer(const NetworkImpl& network, const Evidence& evidence, Workspace& workspace)
      : network_(network),
        work_(workspace),
        width_(static_cast<int>(evidence.copy_keys.size(2))),
        heads_(static_cast<int>(network.self->heads)),
        head_width_(width_ / heads_),
        attention_scale_(1 / std::sqrt(static_cast<float>(head_width_))),
        attended_items_(static_cast<int>(evidence.attended_items)),
        fixed_inputs_(evidence.fixed.inputs),
        contexts_(evidence.fixed.contexts),
        fixed_keys_(evidence.fixed.keys),
        copy_inputs_(evidence.copy_inputs),
        copy_keys_(evidence.copy_keys),
        memory_keys_(evidence.memory.keys),
        memory_values_(evidence.memory.values),
        memory_lengths_(evidence.memory.lengths.data_ptr<std::int64_t>()),
        self_bias_(rows_of(network.self_bias->weight)),
        cross_bias_(rows_of(network.cross_bias->weight)),
        copy_bias_(rows_of(network.copy_bias->weight)) {
    work_.parents.clear();
  }

  void score(std::span<const Query> queries, std::span<const Action> legal,
             std::span<float> log_probs) override {
    const int rows = static_cast<int>(queries.size());
    const Matrix x = work_.stream.shaped(rows, width_);
    embed(queries, x);
    attend_to_history(queries, x);
    attend_to_memory(queries, x);

    const Matrix inner = work_.inner.shaped(rows, network_.expand->packed()->outputs());
    network_.expand->packed()->apply(normed(network_.feed_norm, x), inner, {.relu = true});
    network_.contract->packed()->apply(inner, x, {.accumulate = true});

    const Matrix states = normed(network_.state_norm, x);
    const Matrix gates = work_.gates.shaped(rows, gate_count);
    network_.gate->packed()->apply(states, gates);
    for (int row = 0; row < rows; ++row) {
      const auto [first, past] = queries[row].legal;
      score_actions(queries[row], states[row], gates[row], legal.subspan(first, past - first),
                    log_probs.subspan(first, past - first));
    }
  }

 private:
  std::span<const float> vector_of(Action action, int utterance, const MatrixStack& fixed,
                                   const MatrixStack& copied) const {
    const int copy = number(action) - network_.space.first_copy;
    return copy < 0 ? fixed(utterance)[number(action)] : copied(utterance)[copy];
  }

  void embed(std::span<const Query> queries, Matrix x) const {
    for (int row = 0; const Query& query : queries) {
      std::ranges::copy(vector_of(query.cue.previous, query.utterance, fixed_inputs_, copy_inputs_),
                        x[row].begin());
      add_scaled(contexts_(query.utterance)[number(query.cue.intent)], 1, x[row]);
      add_scaled(contexts_(query.utterance)[number(query.cue.slot)], 1, x[row]);
      ++row;
    }
  }

  Matrix normed(const torch::nn::LayerNorm& norm, ConstMatrix x) {
    const float* gain = norm->weight.const_data_ptr<float>();
    const float* bias = norm->bias.const_data_ptr<float>();
    const Matrix out = work_.normed.shaped(x.rows, width_);
    for (int row = 0; row < x.rows; ++row) {
      layer_norm(x[row], gain, bias, out[row]);
    }
    return out;
  }

  void attend_to_history(std::span<const Query> queries, Matrix x) {
    const int first = static_cast<int>(work_.parents.size());
    const Matrix cache = work_.cache.shaped(first + x.rows, 2 * width_);
    const Matrix input = normed(network_.self_norm, x);
    const Matrix asking = work_.queries.shaped(x.rows, width_);
    network_.self->query->packed()->apply(input, asking);
    network_.self->key_value->packed()->apply(input, cache.row_block(first, x.rows));

    const Matrix mixed = work_.mixed.shaped(x.rows, width_);
    std::fill_n(mixed.data, x.rows * width_, 0.0F);
    for (int row = 0; row < x.rows; ++row) {
      work_.parents.push_back(queries[row].parent);
      work_.lineage.clear();
      for (int step = first + row; step >= 0; step = work_.parents[step]) {
        work_.lineage.push_back(step);
      }
      const int steps = static_cast<int>(work_.lineage.size());
      const std::span<float> weights = work_.weights.shaped(1, steps)[0];
      for (int head = 0; head < heads_; ++head) {
        const Matrix keys = cache.column_block(head * head_width_, head_width_);
        const Matrix values = cache.column_block(width_ + (head * head_width_), head_width_);
        for (int back = 0; back < steps; ++back) {
          weights[back] =
              (attention_scale_ * dot(head_of(asking, head)[row], keys[work_.lineage[back]])) +
              self_bias_[std::min(back, reach)][head];
        }
        softmax(weights);
        for (int back = 0; back < steps; ++back) {
          add_scaled(values[work_.lineage[back]], weights[back], head_of(mixed, head)[row]);
        }
      }
    }
    network_.self->output->packed()->apply(mixed, x, {.accumulate = true});
  }

  void attend_to_memory(std::span<const Query> queries, Matrix x) {
    const Matrix asking = work_.queries.shaped(x.rows, width_);
    const Matrix mixed = work_.mixed.shaped(x.rows, width_);
    network_.cross->query->packed()->apply(normed(network_.cross_norm, x), asking);
    for (int first = 0, count = 0; first < x.rows; first += count) {
      count = 1;
      while (first + count < x.rows &&
             queries[first + count].utterance == queries[first].utterance) {
        ++count;
      }
      attend_to_utterance(queries.subspan(first, count), asking.row_block(first, count),
                          mixed.row_block(first, count));
    }
    network_.cross->output->packed()->apply(mixed, x, {.accumulate = true});
  }

  /// One utterance's whole beam reads its memory in one product.
  void attend_to_utterance(std::span<const Query> beam, Matrix asking, Matrix mixed) {
    const int utterance = beam.front().utterance;
    const int length = static_cast<int>(memory_lengths_[utterance]);
    const Matrix weights = work_.weights.shaped(asking.rows, length);
    for (int head = 0; head < heads_; ++head) {
      multiply(head_of(asking, head), memory_keys_(utterance, head).column_block(0, length),
               weights);
      for (int row = 0; row < weights.rows; ++row) {
        for (int at = 0; at < length; ++at) {
          const int token = at - attended_items_;
          weights[row][at] *= attention_scale_;
          weights[row][at] +=
              token < 0 ? 0 : cross_bias_[cursor_row(token, beam[row].cue.cursor)][head];
        }
        softmax(weights[row]);
      }
      multiply(weights, memory_values_(utterance, head).row_block(0, length), head_of(mixed, head));
    }
  }

  void score_actions(const Query& query, std::span<const float> state, std::span<float> gates,
                     std::span<const Action> legal, std::span<float> scores) const {
    const ActionSpace& space = network_.space;
    std::array<std::size_t, gate_count> counts = {};
    for (std::size_t at = 0; at < legal.size(); ++at) {
      const Action action = legal[at];
      scores[at] = dot(state, vector_of(action, query.utterance, fixed_keys_, copy_keys_));
      if (space.gate(action) == Gate::copy) {
        const int column = space.kind(action) == ActionKind::start ? 0 : 1;
        scores[at] += copy_bias_[cursor_row(space.token(action), query.cue.cursor)][column];
      }
      ++counts[number(space.gate(action))];
    }

    for (int gate = 0; gate < gate_count; ++gate) {
      gates[gate] = counts[gate] > 0 ? gates[gate] : impossible;
    }
    const float all_gates = log_sum_exp(gates);
    for (int gate = 0; gate < gate_count; ++gate) {
      if (const std::span<float> group = scores.first(counts[gate]); !group.empty()) {
        const float all_actions = log_sum_exp(group);
        std::ranges::for_each(group, [&](float& score) {
          score = (score - all_actions) + (gates[gate] - all_gates);
        });
      }
      scores = scores.subspan(counts[gate]);
    }
  }

  Matrix head_of(Matrix all, int head) const {
    return all.column_block(head * head_width_, head_width_);
  }

  const NetworkImpl& network_;
  Workspace& work_;
  int width_;
  int heads_;
  int head_width_;
  float attention_scale_;
  int attended_items_;
  MatrixStack fixed_inputs_;
  MatrixStack contexts_;
  MatrixStack fixed_keys_;
  MatrixStack copy_inputs_;
  MatrixStack copy_keys_;
  MatrixStack memory_keys_;
  MatrixStack memory_values_;
  const std::int64_t* memory_lengths_;
  ConstMatrix self_bias_;
  ConstMatrix cross_bias_;
  ConstMatrix copy_bias_;
};

}  // namespace

std::unique_ptr<Scorer> make_tuned_scorer(const NetworkImpl& network, const Evidence& evidence) {
  thread_local Workspace workspace;
  return std::make_unique<TunedScorer>(network, evidence, workspace);
}

}  // namespace espalier::cpu

#pragma once

#include <cmath>
#include <cstring>

#include "decoder/cuda/search_arguments.h"
#include "layers/cuda/block.h"

// The decoder of torch/network.h, as a model for search_kernel.h. Shapes name E encoded utterances
// of n tokens, the B of them that are searched, H heads, a width d, and the F actions that depend
// on no utterance. Every address is on the device.
namespace espalier::cuda {

/// The upper half of a float.
struct Bf16 {
  std::uint16_t bits;

  ESPALIER_DEVICE explicit operator float() const {
    const std::uint32_t all = std::uint32_t{bits} << 16;
    float value = 0;
    memcpy(&value, &all, sizeof value);
    return value;
  }
};

struct LinearView {
  /// [inputs, outputs], of floats or of Bf16.
  const void* weight = nullptr;
  const float* bias = nullptr;
  int inputs = 0;
  int outputs = 0;
};

struct NormView {
  const float* weight = nullptr;
  const float* bias = nullptr;
};

/// The weights. Each query is scaled already.
struct DecoderView {
  int width = 0;
  int heads = 0;
  /// F
  int fixed_actions = 0;
  bool bf16 = false;

  NormView self_norm, cross_norm, feed_norm, state_norm;
  LinearView self_query, self_key_value, self_output, cross_query, cross_output;
  LinearView expand, contract, gate;
  const float* self_bias = nullptr;   ///< [max_distance + 1, H]
  const float* cross_bias = nullptr;  ///< [2 max_distance + 1, H]
  const float* copy_bias = nullptr;   ///< [2 max_distance + 1, 2]
};

/// A tensor with one part for each utterance, or with a stride of 0 one for all.
template <typename Number>
struct Parts {
  Number* first = nullptr;
  std::int64_t stride = 0;

  ESPALIER_DEVICE Number* operator[](int utterance) const { return first + (utterance * stride); }
};

/// What an EncodedBatch holds, with the keys of actions transposed.
struct EncodedView {
  int tokens = 0;
  int attended_items = 0;
  Parts<const float> fixed_inputs;    ///< [F, d]
  Parts<const float> fixed_contexts;  ///< [F, d]
  Parts<const float> fixed_keys;      ///< [d, F]
  Parts<const float> copy_inputs;     ///< [2n, d]
  Parts<const float> copy_keys;       ///< [d, 2n]
  Parts<const float> memory_keys;     ///< [H, d / H, attended_items + n]
  Parts<const float> memory_values;   ///< [H, attended_items + n, d / H]
  const std::int64_t* memory_lengths = nullptr;
};

/// Each searched utterance's own memory, which starts uninitialised.
struct ScratchView {
  Parts<float> cache;             ///< [room, 2d]: a key and a value for each link of the trail.
  Parts<std::int32_t> ancestors;  ///< [room]
  Parts<float> vectors;           ///< [2d + the feed-forward block's width]
  Parts<float> scores;            ///< [H, room or attended_items + n, whichever is more]
};

template <typename Block>
class BlockDecoder {
 public:
  /// `row` is the block's utterance among the E.
  ESPALIER_DEVICE BlockDecoder(Block& block, const DecoderView& weights, const EncodedView& encoded,
                               const ScratchView& scratch, int row)
      : block_(block), weights_(weights), encoded_(encoded), scratch_(scratch), row_(row) {}

  ESPALIER_DEVICE void score(const Question& question) const {
    embed(question);
    attend_to_steps(question);
    attend_to_utterance(question.step_input.cursor);

    normalise(weights_.feed_norm);
    apply(weights_.expand, narrow(), [&](int at, float sum) { wide()[at] = sum < 0 ? 0 : sum; });
    add_to_state(weights_.contract, wide());

    normalise(weights_.state_norm);
    apply(weights_.gate, narrow(), [&](int at, float sum) { question.gates[at] = sum; });
    share_out(block_, question.branch_count, [&](int at) {
      Branch& branch = question.branches[at];
      branch.logit += logit_of(number(branch.action), question.step_input.cursor);
    });
  }

 private:
  ESPALIER_DEVICE int width() const { return weights_.width; }
  ESPALIER_DEVICE int head_width() const { return weights_.width / weights_.heads; }

  /// The vector that each part adds to, and two for what a part works on.
  ESPALIER_DEVICE float* state() const { return scratch_.vectors[block_.index()]; }
  ESPALIER_DEVICE float* narrow() const { return state() + width(); }
  ESPALIER_DEVICE float* wide() const { return narrow() + width(); }

  /// A row of a table of biases by distance from the cursor.
  ESPALIER_DEVICE static int distance_row(int token, int cursor) {
    const int shifted = token - cursor + max_distance;
    const int above = shifted < 0 ? 0 : shifted;
    return above < 2 * max_distance ? above : 2 * max_distance;
  }

  /// Gives `keep` each output's number and value.
  template <typename Keep>
  ESPALIER_DEVICE void apply(const LinearView& layer, const float* x, const Keep& keep) const {
    share_out(block_, layer.outputs, [&](int at) {
      const auto product = [&](const auto* weight) {
        return dot(x, weight + at, layer.inputs, layer.outputs);
      };
      keep(at, layer.bias[at] + (weights_.bf16 ? product(static_cast<const Bf16*>(layer.weight))
                                               : product(static_cast<const float*>(layer.weight))));
    });
  }

  ESPALIER_DEVICE void add_to_state(const LinearView& layer, const float* x) const {
    apply(layer, x, [&](int at, float sum) { state()[at] += sum; });
  }

  /// From `state` to `narrow`. Every warp works out the moments for itself.
  ESPALIER_DEVICE void normalise(const NormView& norm) const {
    constexpr float epsilon = 1e-5F;
    const float* const x = state();
    const auto mean_of = [&](const auto& term) {
      return warp_sum(block_, 0, width(), term) / static_cast<float>(width());
    };
    const float mean = mean_of([&](int at) { return x[at]; });
    const float variance = mean_of([&](int at) { return (x[at] - mean) * (x[at] - mean); });
    const float scale = 1 / std::sqrt(variance + epsilon);
    share_out(block_, width(), [&](int at) {
      narrow()[at] = ((x[at] - mean) * scale * norm.weight[at]) + norm.bias[at];
    });
  }

  ESPALIER_DEVICE void embed(const Question& question) const {
    const StepInput& input = question.step_input;
    const auto row_of = [&](const Parts<const float>& table, int row) {
      return table[row_] + (std::int64_t{row} * width());
    };
    const int copied = number(input.previous) - weights_.fixed_actions;
    const float* const previous = copied < 0 ? row_of(encoded_.fixed_inputs, number(input.previous))
                                             : row_of(encoded_.copy_inputs, copied);
    share_out(block_, width(), [&](int at) {
      state()[at] = previous[at] + row_of(encoded_.fixed_contexts, number(input.intent))[at] +
                    row_of(encoded_.fixed_contexts, number(input.slot))[at];
    });
  }

  /// From the query in `wide` to `narrow`. `score` takes a head's query, the head and one of
  /// `count` places, and `value` a head, a place and a column of that head.
  template <typename Score, typename Value>
  ESPALIER_DEVICE void attend(int count, const Score& score, const Value& value) const {
    float* const scores = scratch_.scores[block_.index()];
    share_out(block_, weights_.heads * count, [&](int at) {
      const int head = at / count;
      scores[at] = score(wide() + (head * head_width()), head, at % count);
    });
    share_out(block_, width(), [&](int at) {
      const int head = at / head_width();
      const float* const own = scores + (head * count);
      float peak = impossible;
      for (int place = 0; place < count; ++place) {
        peak = std::fmax(peak, own[place]);
      }
      float total = 0;
      float mixed = 0;
      for (int place = 0; place < count; ++place) {
        const float weight = std::exp(own[place] - peak);
        total += weight;
        mixed += weight * value(head, place, at % head_width());
      }
      narrow()[at] = mixed / total;
    });
  }

  /// Keys and values never move. A hypothesis finds its own along the trail.
  ESPALIER_DEVICE void attend_to_steps(const Question& question) const {
    std::int32_t* const ancestors = scratch_.ancestors[block_.index()];
    if (block_.thread() == 0) {
      ancestors[0] = question.link;
      for (int back = 1, link = question.parent; link >= 0; link = question.trail[link].parent) {
        ancestors[back++] = link;
      }
    }
    const auto entry = [&](int back) {
      return scratch_.cache[block_.index()] + (std::int64_t{ancestors[back]} * 2 * width());
    };
    normalise(weights_.self_norm);
    apply(weights_.self_key_value, narrow(), [&](int at, float sum) { entry(0)[at] = sum; });
    apply(weights_.self_query, narrow(), [&](int at, float sum) { wide()[at] = sum; });
    attend(
        question.steps + 1,
        [&](const float* query, int head, int back) {
          const int row = back < max_distance ? back : max_distance;
          return dot(query, entry(back) + (head * head_width()), head_width(), 1) +
                 weights_.self_bias[(row * weights_.heads) + head];
        },
        [&](int head, int back, int at) {
          return entry(back)[width() + (head * head_width()) + at];
        });
    add_to_state(weights_.self_output, narrow());
  }

  ESPALIER_DEVICE void attend_to_utterance(int cursor) const {
    const int places = encoded_.attended_items + encoded_.tokens;
    normalise(weights_.cross_norm);
    apply(weights_.cross_query, narrow(), [&](int at, float sum) { wide()[at] = sum; });
    attend(
        static_cast<int>(encoded_.memory_lengths[row_]),
        [&](const float* query, int head, int place) {
          const float* const keys = encoded_.memory_keys[row_] + (head * head_width() * places);
          const int token = place - encoded_.attended_items;
          const int row = distance_row(token, cursor);
          return dot(query, keys + place, head_width(), places) +
                 (token < 0 ? 0 : weights_.cross_bias[(row * weights_.heads) + head]);
        },
        [&](int head, int place, int at) {
          return encoded_.memory_values[row_][(((head * places) + place) * head_width()) + at];
        });
    add_to_state(weights_.cross_output, narrow());
  }

  /// For the last state, which is in `narrow`.
  ESPALIER_DEVICE float logit_of(int action, int cursor) const {
    const int copied = action - weights_.fixed_actions;
    if (copied < 0) {
      return dot(narrow(), encoded_.fixed_keys[row_] + action, width(), weights_.fixed_actions);
    }
    return dot(narrow(), encoded_.copy_keys[row_] + copied, width(), 2 * encoded_.tokens) +
           weights_.copy_bias[(2 * distance_row(copied / 2, cursor)) + (copied % 2)];
  }

  Block& block_;
  const DecoderView& weights_;
  const EncodedView& encoded_;
  const ScratchView& scratch_;
  int row_;
};

struct DeviceDecoder {
  DecoderView weights;
  EncodedView encoded;
  ScratchView scratch;
  /// [B]: each searched utterance's place among the E.
  const std::int32_t* rows = nullptr;

  template <typename Block>
  ESPALIER_DEVICE void score(Block& block, const Question& question) const {
    BlockDecoder(block, weights, encoded, scratch, rows[block.index()]).score(question);
  }
};

}  // namespace espalier::cuda

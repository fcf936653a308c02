#pragma once

#include <algorithm>
#include <cmath>

#include "espalier/native/tensor.h"
#include "layers/cuda/product.h"

// The layers that the parsing kernels are made of. A block takes a group of texts through all of
// them, with a row for each token and no padding. All its threads call each function together, and
// find the result there when it returns.
namespace espalier::cuda {

using native::Segment;

inline constexpr int largest_group = 32;

/// How `count` texts are shared among blocks.
struct Groups {
  int count = 0;
  /// A small batch is spread thinly, and is so done sooner.
  int size = std::clamp((count + 15) / 16, 1, largest_group);

  int blocks() const { return (count + size - 1) / size; }

  ESPALIER_DEVICE Segment operator[](int block) const {
    return {block * size, clamped(count - (block * size), 0, size)};
  }
};

/// From the first row of a `group` of `texts`, which are in order, to its last.
ESPALIER_DEVICE inline Segment rows_of(const Segment* texts, Segment group) {
  const Segment last = texts[group.first + group.count - 1];
  return {texts[group.first].first, last.first + last.count - texts[group.first].first};
}

ESPALIER_DEVICE inline int longest_of(const Segment* texts, Segment group) {
  int longest = 0;
  for (int text = group.first; text < group.first + group.count; ++text) {
    longest = texts[text].count > longest ? texts[text].count : longest;
  }
  return longest;
}

ESPALIER_DEVICE inline float relu(float x) {
  return x < 0 ? 0 : x;
}

struct NormView {
  const float* weight = nullptr;
  const float* bias = nullptr;
  int width = 0;
  float epsilon = 0;
};

/// `out` may be `x`.
template <typename Block>
ESPALIER_DEVICE void normalise(Block& block, const NormView& norm, Rows x, int rows, Rows out) {
  share_among_warps(block, rows, [&](int row, int lane) {
    const float* const own = x[row];
    const auto mean_of = [&](const auto& term) {
      return warp_sum(block, norm.width, term) / static_cast<float>(norm.width);
    };
    const float mean = mean_of([&](int at) { return own[at]; });
    const float variance = mean_of([&](int at) { return (own[at] - mean) * (own[at] - mean); });
    const float scale = 1 / std::sqrt(variance + norm.epsilon);
    for (int at = lane; at < norm.width; at += warp_size) {
      out[row][at] = ((own[at] - mean) * scale * norm.weight[at]) + norm.bias[at];
    }
  });
}

/// Multi-head attention for a few rows, each of which has at most `places` to attend to.
struct Attending {
  int rows;
  int heads;
  int head_width;
  int places;
  /// [rows, heads places], to work in.
  Rows weights;

  /// `count` takes a row, `score` a row, a place and a head, and `value` a row, a place and a
  /// column.
  template <typename Block, typename Count, typename Score, typename Value>
  ESPALIER_DEVICE void operator()(Block& block, const Count& count, const Score& score,
                                  const Value& value, Rows out) const {
    share_out(block, rows, heads * places, [&](int row, int at) {
      if (at % places < count(row)) {
        weights[row][at] = score(row, at % places, at / places);
      }
    });
    share_out(block, rows, heads,
              [&](int row, int head) { softmax(weights[row] + (head * places), count(row)); });
    share_out(block, rows, heads * head_width, [&](int row, int column) {
      const float* const own = weights[row] + (column / head_width * places);
      float mixed = 0;
      for (int place = 0, past = count(row); place < past; ++place) {
        mixed += own[place] * value(row, place, column);
      }
      out[row][column] = mixed;
    });
  }

  /// Of the columns of `head` in two rows.
  ESPALIER_DEVICE float dot(const float* query, const float* key, int head) const {
    return cuda::dot(query + (head * head_width), key + (head * head_width), head_width);
  }

  ESPALIER_DEVICE static void softmax(float* scores, int count) {
    float peak = scores[0];
    for (int at = 1; at < count; ++at) {
      peak = std::fmax(peak, scores[at]);
    }
    float total = 0;
    for (int at = 0; at < count; ++at) {
      scores[at] = std::exp(scores[at] - peak);
      total += scores[at];
    }
    for (int at = 0; at < count; ++at) {
      scores[at] /= total;
    }
  }
};

/// With h units in each direction, or none.
struct BiLstmView {
  /// To the 4 h gates of each direction, in libtorch's order: input, forget, candidate, output.
  LinearView input;
  LinearView recurrent[2];
  int units = 0;

  /// What a direction carries from step to step, in runs of h columns: its state, its cell, and
  /// what the state adds to each gate.
  enum Carried { state, cell, sums, carried_runs = sums + 4 };

  /// The columns of `gates` for each token, and of `carried` for each text.
  int gate_columns() const { return 8 * units; }
  int carried_columns() const { return 2 * carried_runs * units; }
};

/// Takes a `group` of `texts` through it in step. `keep` gets each token's row, a column and that
/// state. `x`, `gates` and `carried` have the rows of the whole batch.
template <typename Block, typename Keep>
ESPALIER_DEVICE void run_bilstm(Block& block, const BiLstmView& lstm, const Segment* texts,
                                Segment group, Rows x, Rows gates, Rows carried, const Keep& keep) {
  const int units = lstm.units;
  const Segment rows = rows_of(texts, group);
  multiply(block, lstm.input, x.from(rows.first), rows.count, gates.from(rows.first));
  using Carried = BiLstmView::Carried;
  const auto part = [&](int direction, int which) {
    return carried.from(group.first, ((Carried::carried_runs * direction) + which) * units);
  };
  for (int step = 0, steps = longest_of(texts, group); step < steps; ++step) {
    for (int direction = 0; step > 0 && direction < 2; ++direction) {
      multiply(block, lstm.recurrent[direction], part(direction, Carried::state), group.count,
               part(direction, Carried::sums));
    }
    share_out(block, group.count, 2 * units, [&](int text, int column) {
      const Segment own = texts[group.first + text];
      if (step >= own.count) {
        return;
      }
      const int direction = column / units;
      const int unit = column % units;
      const int row = own.first + (direction == 0 ? step : own.count - 1 - step);
      const auto before = [&](int which) {
        return step > 0 ? part(direction, which)[text][unit] : 0;
      };
      const auto sum = [&](int gate) {
        return gates[row][(((4 * direction) + gate) * units) + unit] + before(Carried::sums + gate);
      };
      const auto opening = [&](int gate) { return 1 / (1 + std::exp(-sum(gate))); };
      const float cell = (opening(1) * before(Carried::cell)) + (opening(0) * std::tanh(sum(2)));
      const float state = opening(3) * std::tanh(cell);
      part(direction, Carried::state)[text][unit] = state;
      part(direction, Carried::cell)[text][unit] = cell;
      keep(row, column, state);
    });
  }
}

}  // namespace espalier::cuda

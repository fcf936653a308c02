#pragma once

#include <cmath>

#include "layers/cuda/block.h"

namespace espalier::cuda {

/// All the steps of a BiLSTM, or of its gradient, for B texts of at most n tokens, with h units in
/// each direction. A block takes one direction of one text. Gates are in libtorch's order: input,
/// forget, candidate, output. Every address is on the device, and padding is left as it is.
struct LstmKernel {
  int texts = 0;
  int tokens = 0;
  int units = 0;
  const std::int64_t* lengths = nullptr;  ///< [B]
  /// [2, h, 4h], and for the gradient [2, 4h, h].
  const float* recurrent = nullptr;
  /// [B, n, 2, 4h]: what the input adds to each gate, which the steps replace with the gate itself.
  float* gates = nullptr;
  float* cells = nullptr;  ///< [B, n, 2, h]
  /// [B, n, 2, h]: the states. For the gradient, that of the loss with respect to them.
  float* states = nullptr;

  // Only for the gradient.
  float* gate_gradients = nullptr;  ///< [B, n, 2, 4h]: with respect to what the input adds.
  float* cell_gradients = nullptr;  ///< [B, 2, h], zero at first.

  int blocks() const { return 2 * texts; }

  template <typename Block>
  ESPALIER_DEVICE void run(Block& block) const {
    const int text = block.index() / 2;
    const int direction = block.index() % 2;
    const std::int64_t length = lengths[text] < tokens ? lengths[text] : tokens;
    const int onwards = direction == 0 ? 2 : -2;
    const std::int64_t first =
        (2 * (std::int64_t{text} * tokens + direction * (length - 1))) + direction;
    const float* const weights = recurrent + (std::int64_t{direction} * 4 * units * units);
    for (int done = 0; done < length; ++done) {
      const std::int64_t step = gate_gradients == nullptr ? done : length - 1 - done;
      const std::int64_t row = first + (step * onwards);
      const Rows rows{step > 0 ? row - onwards : -1, row, step + 1 < length ? row + onwards : -1};
      if (gate_gradients == nullptr) {
        step_forward(block, rows, weights);
      } else {
        step_backward(block, rows, weights);
      }
    }
  }

 private:
  /// Of `x` [size] and a column of a matrix whose rows are `stride` apart. Threads that take
  /// neighbouring columns read neighbouring memory.
  ESPALIER_DEVICE static float dot(const float* x, const float* column, int size, int stride) {
    float sum = 0;
    ESPALIER_UNROLL
    for (int at = 0; at < size; ++at, column += stride) {
      sum += x[at] * *column;
    }
    return sum;
  }

  /// Among the B n 2, or -1 at an end of the text.
  struct Rows {
    std::int64_t before;
    std::int64_t own;
    std::int64_t after;
  };

  ESPALIER_DEVICE float cell_before(Rows rows, int unit) const {
    return rows.before < 0 ? 0 : cells[(rows.before * units) + unit];
  }

  template <typename Block>
  ESPALIER_DEVICE void step_forward(Block& block, Rows rows, const float* weights) const {
    float* const own = gates + (rows.own * 4 * units);
    share_out(block, 4 * units, [&](int at) {
      float sum = own[at];
      if (rows.before >= 0) {
        sum += dot(states + (rows.before * units), weights + at, units, 4 * units);
      }
      own[at] = at / units == 2 ? std::tanh(sum) : 1 / (1 + std::exp(-sum));
    });
    share_out(block, units, [&](int unit) {
      const auto gate = [&](int which) { return own[(which * units) + unit]; };
      const float cell = (gate(1) * cell_before(rows, unit)) + (gate(0) * gate(2));
      cells[(rows.own * units) + unit] = cell;
      states[(rows.own * units) + unit] = gate(3) * std::tanh(cell);
    });
  }

  template <typename Block>
  ESPALIER_DEVICE void step_backward(Block& block, Rows rows, const float* weights) const {
    share_out(block, units, [&](int unit) {
      const auto at = [&](int which) { return (((rows.own * 4) + which) * units) + unit; };
      const auto slope = [&](int which) { return gates[at(which)] * (1 - gates[at(which)]); };
      float of_state = states[(rows.own * units) + unit];
      if (rows.after >= 0) {
        of_state +=
            dot(gate_gradients + (rows.after * 4 * units), weights + unit, 4 * units, units);
      }
      const float squashed = std::tanh(cells[(rows.own * units) + unit]);
      const float candidate = gates[at(2)];
      float& of_cell = cell_gradients[(std::int64_t{block.index()} * units) + unit];
      of_cell += of_state * gates[at(3)] * (1 - (squashed * squashed));
      gate_gradients[at(0)] = of_cell * candidate * slope(0);
      gate_gradients[at(1)] = of_cell * cell_before(rows, unit) * slope(1);
      gate_gradients[at(2)] = of_cell * gates[at(0)] * (1 - (candidate * candidate));
      gate_gradients[at(3)] = of_state * squashed * slope(3);
      of_cell *= gates[at(1)];
    });
  }
};

}  // namespace espalier::cuda

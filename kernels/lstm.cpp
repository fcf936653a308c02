#include "kernels/lstm.h"

#include <algorithm>

#include "kernels/rows.h"

namespace espalier::cpu {
namespace {

/// So many texts are run together, which keeps their gates in cache.
constexpr std::size_t block_texts = 64;

/// `texts` are sorted longest first, so that those still running are always the first few.
void run_direction(const LstmWeights& weights, bool backwards, ConstMatrix x, Segments texts,
                   Matrix states) {
  auto running = static_cast<int>(texts.size());
  const Tensor inputs(running, x.columns);
  const Tensor gates(running, 4 * states.columns);
  const Tensor cells = Tensor::zeros(running, states.columns);
  const Tensor hidden = Tensor::zeros(running, states.columns);
  for (int step = 0; step < texts.front().count; ++step) {
    while (texts[running - 1].count <= step) {
      --running;
    }
    const auto row_of = [&](int text) {
      return texts[text].first + (backwards ? texts[text].count - 1 - step : step);
    };
    for (int text = 0; text < running; ++text) {
      std::ranges::copy(x[row_of(text)], inputs[text].begin());
    }
    weights.input.apply(inputs.row_block(0, running), gates.row_block(0, running));
    weights.recurrent.apply(hidden.row_block(0, running), gates.row_block(0, running),
                            {.accumulate = true});
    for (int text = 0; text < running; ++text) {
      lstm_cell(gates[text], cells[text], hidden[text]);
      std::ranges::copy(hidden[text], states[row_of(text)].begin());
    }
  }
}

}  // namespace

void run_bilstm(const LstmWeights& forwards, const LstmWeights& backwards, ConstMatrix x,
                Segments texts, Matrix states) {
  std::vector<Segment> sorted(texts.begin(), texts.end());
  std::ranges::sort(sorted, std::greater{}, &Segment::count);
  const int half = states.columns / 2;
  for (Segments rest = sorted; !rest.empty();) {
    const Segments block = rest.first(std::min(block_texts, rest.size()));
    run_direction(forwards, /*backwards=*/false, x, block, states.column_block(0, half));
    run_direction(backwards, /*backwards=*/true, x, block, states.column_block(half, half));
    rest = rest.subspan(block.size());
  }
}

}  // namespace espalier::cpu

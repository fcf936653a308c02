#include "layers/packed_linear.h"

#include <algorithm>

namespace espalier::cpu {

PackedLinear::PackedLinear(ConstMatrix weight, std::span<const float> bias)
    : inputs_(weight.columns),
      panels_(hwy::RoundUpTo(weight.rows, panel_width) * weight.columns),
      bias_(bias.begin(), bias.end()) {
  for (int output = 0; output < weight.rows; ++output) {
    float* column =
        &panels_[(output / panel_width * panel_width * inputs_) + (output % panel_width)];
    for (int input = 0; input < inputs_; ++input) {
      column[input * panel_width] = weight[output][input];
    }
  }
}

void PackedLinear::apply(ConstMatrix x, Matrix out, Epilogue epilogue) const {
  // So many rows stay in the second-level cache while every panel passes over them.
  constexpr int block_rows = 96;
  for (int row = 0; row < x.rows; row += block_rows) {
    const int rows = std::min(block_rows, x.rows - row);
    for (int column = 0; column < outputs(); column += panel_width) {
      const int columns = std::min(panel_width, outputs() - column);
      const ConstMatrix panel{&panels_[column * inputs_], inputs_, columns, panel_width};
      epilogue.bias = &bias_[column];
      multiply(x.row_block(row, rows), panel,
               out.row_block(row, rows).column_block(column, columns), epilogue);
    }
  }
}

}  // namespace espalier::cpu

// Kernels that take several rows at a time, on each instruction set that this CPU has.

#include "kernels/rows.h"

#include <gmock/gmock.h>
#include <cmath>
#include <numeric>

#include "support/instruction_sets.h"
#include "support/numbers.h"

namespace espalier::test {
namespace {

class RowKernels : public testing::TestWithParam<std::string> {
 protected:
  /// Under a vector, whole vectors, and whole vectors with some over.
  static constexpr std::array widths = {1, 3, 16, 37, 64};
  /// Two groups of rows, and some over.
  static constexpr int height = 11;

  std::mt19937 random{1};  // NOLINT(*-random-generator-seed)

 private:
  ForcedInstructionSet forced_{GetParam()};
};

TEST_P(RowKernels, GiveARowTheSameBitsAloneAndAmongOthers) {
  for (const int width : widths) {
    const Numbers x(height, width, random);
    const Numbers other(height, width, random);
    const auto results = [&](int at_once) {
      const Numbers out(height, 2 * width);
      std::vector<float> dots(height);
      std::vector<int> rows(height);
      std::iota(rows.begin(), rows.end(), 0);
      for (int first = 0; first < height; first += at_once) {
        const cpu::ConstMatrix some = x.matrix.row_block(first, at_once);
        const cpu::Matrix normal = out.matrix.row_block(first, at_once).column_block(0, width);
        const cpu::Matrix weights = out.matrix.row_block(first, at_once).column_block(width, width);
        cpu::layer_norm(some, other.matrix.row_block(first, at_once), x.matrix[0].data(),
                        x.matrix[1].data(), normal);
        native::copy(some, weights);
        cpu::softmax_rows(weights);
        cpu::dot_rows(other.matrix[0], x.matrix, std::span(rows).subspan(first, at_once),
                      &dots[first]);
      }
      return std::pair(out.values, dots);
    };
    EXPECT_EQ(results(1), results(height)) << width;
  }
}

TEST_P(RowKernels, LogSoftmaxIsItsFormula) {
  for (const int width : widths) {
    Numbers x(1, width, random);
    double total = 0;
    for (const float score : x.values) {
      total += std::exp(score);
    }
    std::vector<double> expected(x.values.begin(), x.values.end());
    std::ranges::for_each(expected, [&](double& score) { score -= std::log(total) + 2; });
    cpu::log_softmax(x.values, -2);
    EXPECT_THAT(x.values, testing::Pointwise(testing::DoubleNear(1e-4), expected));
  }
}

TEST_P(RowKernels, ATransposeMovesEveryNumberAndWritesNothingElse) {
  for (const int rows : {1, 4, 5, 17, 35}) {
    for (const int columns : widths) {
      const Numbers x(rows, columns, random);
      const Numbers out(columns, rows + 1, 7);
      const Numbers expected(columns, rows + 1, 7);
      for (int cell = 0; cell < rows * columns; ++cell) {
        expected.matrix[cell % columns][cell / columns] = x.values[cell];
      }
      cpu::transpose(x.matrix, out.matrix.column_block(0, rows));
      EXPECT_EQ(out.values, expected.values) << rows << ' ' << columns;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(On, RowKernels, testing::ValuesIn(cpu::instruction_sets()), identifier);

}  // namespace
}  // namespace espalier::test

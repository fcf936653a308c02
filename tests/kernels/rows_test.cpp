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

TEST_P(RowKernels, FindTheFirstOfTheLikeliestAndEachColumnsLargest) {
  for (const int width : widths) {
    const Numbers x(2, width, -3);
    x.matrix[1][width / 2] = x.matrix[1][width - 1] = std::log(5.0F) - 3;
    const int peaks = width == 1 ? 1 : 2;
    const auto [place, probability] = cpu::likeliest(x.matrix[1]);
    EXPECT_EQ(place, width / 2);
    EXPECT_NEAR(probability, 5.0 / (width + (4 * peaks)), 1e-5);
    std::vector<float> largest(width);
    cpu::column_maxima(x.matrix, largest);
    EXPECT_THAT(largest, testing::ElementsAreArray(x.matrix[1]));
  }
}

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

TEST_P(RowKernels, SoftmaxAndItsLogarithmAreTheirFormulas) {
  for (const int width : widths) {
    const Numbers x(height, width, random);
    const Numbers weights(height, width);
    native::copy(x.matrix, weights.matrix);
    cpu::softmax_rows(weights.matrix);
    for (int row = 0; row < height; ++row) {
      std::vector<float> logarithms(x.matrix[row].begin(), x.matrix[row].end());
      const double total = std::transform_reduce(logarithms.begin(), logarithms.end(), 0.0,
                                                 std::plus(), [](double s) { return std::exp(s); });
      cpu::log_softmax(logarithms, -2);
      for (int at = 0; at < width; ++at) {
        ASSERT_NEAR(weights.matrix[row][at], std::exp(x.matrix[row][at]) / total, 1e-5);
        ASSERT_NEAR(logarithms[at], x.matrix[row][at] - std::log(total) - 2, 1e-4);
      }
    }
  }
}

TEST_P(RowKernels, NormsAndDotProductsAreTheirFormulas) {
  for (const int width : widths) {
    const Numbers x(height, width, random);
    const Numbers terms(2, width, random);
    const std::span<const float> gain = terms.matrix[0];
    const std::span<const float> bias = terms.matrix[1];
    const Numbers normal(height, width);
    cpu::layer_norm(x.matrix, {}, gain.data(), bias.data(), normal.matrix);
    const std::vector<int> rows = {9, 0, 4, 4, 10};
    std::vector<float> dots(rows.size());
    cpu::dot_rows(gain, x.matrix, rows, dots.data());

    for (std::size_t place = 0; place < rows.size(); ++place) {
      const std::span<const float> row = x.matrix[rows[place]];
      const auto dot = [&](std::span<const float> other) {
        return std::inner_product(row.begin(), row.end(), other.begin(), 0.0);
      };
      ASSERT_NEAR(dots[place], dot(gain), 1e-5);
      const double mean = std::reduce(row.begin(), row.end(), 0.0) / width;
      const double deviation = std::sqrt((dot(row) / width) - (mean * mean) + 1e-5);
      for (int at = 0; at < width; ++at) {
        ASSERT_NEAR(normal.matrix[rows[place]][at],
                    ((row[at] - mean) / deviation * gain[at]) + bias[at], 1e-4);
      }
    }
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

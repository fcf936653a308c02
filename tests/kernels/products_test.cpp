// Packed products in each precision, on each instruction set that this CPU has.

#include <gmock/gmock.h>
#include <cmath>
#include <numeric>
#include <random>

#include "kernels/attention.h"
#include "kernels/packed_linear.h"
#include "support/errors.h"
#include "support/instruction_sets.h"
#include "support/numbers.h"

namespace espalier::test {
namespace {

using enum Precision;

class Products : public testing::TestWithParam<std::string> {
 protected:
  /// The largest difference from relu(2 (x Wᵀ + b) + 1) in 64 bits.
  double error(Precision precision, int rows, int inputs, int outputs) {
    const Numbers x(rows, inputs, random);
    const Numbers weight(outputs, inputs, random);
    const Numbers bias(1, outputs, random);
    const Numbers out(rows, outputs + 1, 1);
    cpu::PackedLinear(weight.matrix, bias.values, precision)
        .apply(x.matrix, out.matrix.column_block(0, outputs),
               {.scale = 2, .accumulate = true, .relu = true});
    double largest = 0;
    for (int row = 0; row < rows; ++row) {
      EXPECT_EQ(out.matrix[row][outputs], 1) << "it wrote past the row's end";
      for (int output = 0; output < outputs; ++output) {
        const double sum = std::inner_product(x.matrix[row].begin(), x.matrix[row].end(),
                                              weight.matrix[output].begin(),
                                              static_cast<double>(bias.values[output]));
        const double gap = std::abs(out.matrix[row][output] - std::max(0.0, (2 * sum) + 1));
        largest = gap <= largest ? largest : gap;  // NaN stays.
      }
    }
    return largest;
  }

  std::mt19937 random{1};  // NOLINT(*-random-generator-seed)

 private:
  ForcedInstructionSet forced_{GetParam()};
};

TEST_P(Products, AreAsCloseAsTheirPrecisionAllowsAtEverySize) {
  // Weights that are summed in runs have about half as many levels.
  const double of_int8 = cpu::sums_bytes_in_runs() ? 0.04 : 0.025;
  for (const auto [precision, bound] : {std::pair{fp32, 2e-6}, {bf16, 0.01}, {int8, of_int8}}) {
    for (const int inputs : {1, 2, 3, 5, 16, 67}) {
      for (const int outputs : {1, 7, 16, 45, 115}) {
        for (const int rows : {1, 2, 3, 4, 5, 6, 7, 103}) {
          ASSERT_LT(error(precision, rows, inputs, outputs), bound * std::sqrt(inputs))
              << static_cast<int>(precision) << ": " << rows << " " << inputs << " " << outputs;
        }
      }
    }
    EXPECT_GT(error(precision, 9, 67, 45), precision == fp32 ? 0 : bound / 10) << "nothing rounded";
  }
}

TEST_P(Products, GiveARowTheSameBitsInAnyBatch) {
  const Numbers x(101, 37, random);
  const Numbers weight(83, 37, random);
  x.matrix[3][5] = 1e4;
  for (const Precision precision : {fp32, bf16, int8}) {
    const cpu::PackedLinear layer(weight.matrix, {}, precision);
    const Numbers together(101, 83);
    const Numbers alone(101, 83);
    layer.apply(x.matrix, together.matrix);
    for (int row = 0; row < x.matrix.rows; ++row) {
      layer.apply(x.matrix.row_block(row, 1), alone.matrix.row_block(row, 1));
    }
    EXPECT_TRUE(together.values == alone.values) << static_cast<int>(precision);
  }
}

TEST_P(Products, InInt8AreExactAtTheExtremesAndForFlatRows) {
  Numbers x(3, 1024, 1);
  x.matrix[0][0] = 0;
  std::ranges::fill(x.matrix[2], 0);
  const Numbers weight(3, 1024, 1);
  std::ranges::fill(weight.matrix[1], -1);
  std::ranges::fill(weight.matrix[2], 0);
  const Numbers out(3, 3);
  cpu::PackedLinear(weight.matrix, {}, int8).apply(x.matrix, out.matrix);
  EXPECT_THAT(out.values, testing::Pointwise(testing::FloatNear(0.01),
                                             {1023, -1023, 0, 1024, -1024, 0, 0, 0, 0}));
}

TEST_P(Products, InInt8HaveTwiceTheLevelsWithVnniOrNeon) {
  const Numbers x(1, 3);
  x.matrix[0][1] = 1;
  x.matrix[0][2] = 255;
  const Numbers weight(1, 3);
  weight.matrix[0][1] = 1;
  const Numbers out(1, 1);
  cpu::PackedLinear(weight.matrix, {}, int8).apply(x.matrix, out.matrix);
  const bool has_vnni = GetParam().ends_with("-vnni") || GetParam().ends_with("-bf16");
  EXPECT_NEAR(out.values[0], has_vnni || GetParam().starts_with("neon") ? 1 : 0, 1e-5);
}

/// Sums in 16 bits would wrap around without a sign.
TEST_P(Products, InInt8HoldTheLargestSums) {
  for (const float sign : {1.0F, -1.0F}) {
    const Numbers x(1, 512);
    const Numbers weight(1, 512);
    std::ranges::fill(x.matrix[0].subspan(1), 1);
    std::ranges::fill(weight.matrix[0], sign);
    const Numbers out(1, 1);
    cpu::PackedLinear(weight.matrix, {}, int8).apply(x.matrix, out.matrix);
    EXPECT_NEAR(out.values[0], sign * 511, 25);
  }
}

/// A lone query's heads are multiplied side by side, and many queries' a head at a time.
TEST_P(Products, InAttentionGiveAQueryTheSameBitsAloneAndAmongOthers) {
  constexpr int count = 7;
  for (const auto [heads, head_width] : {std::pair{1, 5}, {4, 32}, {6, 19}}) {
    for (const int length : {1, 16, 37}) {
      const int width = heads * head_width;
      const Numbers queries(count, width, random);
      const Numbers keys(width, length, random);
      const Numbers values(length, width, random);
      const cpu::AttentionHeads memory{keys.matrix, values.matrix.column_block(0, head_width),
                                       head_width};
      const Numbers weights(count * heads, length, random);
      const Numbers weights_alone(count * heads, length);
      native::copy(weights.matrix, weights_alone.matrix);
      const Numbers together(count, width);
      const Numbers alone(count, width);
      cpu::attend_to(memory, queries.matrix, weights.matrix, together.matrix);
      for (int row = 0; row < count; ++row) {
        cpu::attend_to(memory, queries.matrix.row_block(row, 1),
                       weights_alone.matrix.row_block(row * heads, heads),
                       alone.matrix.row_block(row, 1));
      }
      EXPECT_TRUE(together.values == alone.values) << heads << ' ' << length;
      EXPECT_TRUE(weights.values == weights_alone.values) << heads << ' ' << length;
      EXPECT_THAT(together.values, testing::Each(testing::Ne(0)));
    }
  }
}

TEST_P(Products, DoNotHideWhatIsNotANumber) {
  for (const Precision precision : {fp32, bf16, int8}) {
    for (const bool in_weights : {false, true}) {
      const Numbers x(1, 37, random);
      const Numbers weight(1, 37, random);
      (in_weights ? weight : x).matrix[0][20] = std::nanf("");
      const Numbers out(1, 1);
      cpu::PackedLinear(weight.matrix, {}, precision).apply(x.matrix, out.matrix);
      EXPECT_TRUE(std::isnan(out.values[0])) << static_cast<int>(precision) << ' ' << in_weights;
    }
  }
}

TEST_P(Products, KeepWhatIsNotANumberToItsOwnRow) {
  for (const int row : {0, 3, 4}) {
    for (const int column : {0, 20, 36}) {
      const Numbers x(5, 37, random);
      x.matrix[row][column] = std::nanf("");
      const Numbers out(5, 1);
      cpu::PackedLinear(Numbers(1, 37, random).matrix, {}, int8).apply(x.matrix, out.matrix);
      for (int other = 0; other < out.matrix.rows; ++other) {
        EXPECT_EQ(std::isnan(out.values[other]), other == row) << row << ' ' << column;
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(On, Products, testing::ValuesIn(cpu::instruction_sets()), identifier);

TEST(InstructionSets, DecideTheDefaultPrecisionAndAreNamedInARefusal) {
  for (const std::string& name : cpu::instruction_sets()) {
    const ForcedInstructionSet forced(name);
    EXPECT_EQ(cpu::fastest_precision(), name == "sse2" ? fp32 : int8) << name;
  }
  EXPECT_THAT([] { cpu::use_instruction_set("altivec"); },
              refuses<Error>(cpu::instruction_sets().back() + ')'));
}

}  // namespace
}  // namespace espalier::test

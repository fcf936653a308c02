// What a plugin can call directly. The encoders' tests hold whole models to libtorch's numbers.

#include <cmath>
#include <numbers>
#include <numeric>

#include "espalier/native/layers.h"
#include "model/tensor_file.h"
#include "support/errors.h"
#include "support/instruction_sets.h"

namespace espalier::test {
namespace {

using native::Activation;

class NativeLayers : public testing::TestWithParam<std::string> {
 private:
  ForcedInstructionSet forced_{GetParam()};
};

StoredTensor stored_halves(std::vector<std::int64_t> shape,
                           const std::vector<std::uint16_t>& bits) {
  return {true, std::move(shape),
          SharedBytes(std::string(reinterpret_cast<const char*>(bits.data()), 2 * bits.size()))};
}

StoredTensor stored_zeros(std::vector<std::int64_t> shape) {
  const std::int64_t count = shape.front() * (shape.size() == 2 ? shape.back() : 1);
  return {false, std::move(shape), SharedBytes(std::string(4 * count, '\0'))};
}

TEST_P(NativeLayers, ActivationsAreTheirFormulas) {
  const std::vector<std::pair<Activation, double (*)(double)>> formulas = {
      {Activation::relu, [](double x) { return std::max(x, 0.0); }},
      {Activation::elu, [](double x) { return x < 0 ? std::expm1(x) : x; }},
      {Activation::gelu, [](double x) { return x * std::erfc(-x / std::numbers::sqrt2) / 2; }},
      {Activation::sigmoid, [](double x) { return 1 / (1 + std::exp(-x)); }},
      {Activation::tanh, [](double x) { return std::tanh(x); }}};
  std::vector<float> inputs = {-1e6, -100, 100, 1e6};
  for (int step = -400; step <= 400; ++step) {
    inputs.push_back(static_cast<float>(step) / 32);
  }
  for (const auto& [activation, formula] : formulas) {
    std::vector<float> outputs = inputs;
    activate(activation, {outputs.data(), 1, static_cast<int>(outputs.size())});
    for (std::size_t at = 0; at < inputs.size(); ++at) {
      ASSERT_NEAR(outputs[at], formula(inputs[at]), 1e-5) << inputs[at];
    }
  }
}

TEST_P(NativeLayers, AnEmbeddingSumsRowsOfHalves) {
  // 1, -2 and the least subnormal number; then 0.5, the largest number and 0.
  const StoredTensors stored = {
      {"weight", stored_halves({2, 3}, {0x3C00, 0xC000, 0x0001, 0x3800, 0x7BFF, 0x0000})}};
  const native::Embedding table(view_weights(stored, Precision::fp32), 2, 3);
  const native::Tensor sums = table(std::array{0, 1, 0, 0}, 2);
  EXPECT_THAT(sums[0], testing::ElementsAre(1.5, 65502, 0x1p-24));
  EXPECT_THAT(sums[1], testing::ElementsAre(2, -4, 0x1p-23));
  EXPECT_THAT([&] { table(std::array{2}); }, refuses<Error>("no id 2 among 2"));
}

TEST_P(NativeLayers, AnEmbeddingOfManyVectorsWidthSumsEveryBag) {
  constexpr int rows = 5;
  constexpr int width = 37;
  // These are 1024, 1025 and so on.
  std::vector<std::uint16_t> bits(std::size_t{rows} * width);
  std::iota(bits.begin(), bits.end(), 0x6400);
  const StoredTensors stored = {{"weight", stored_halves({rows, width}, bits)}};
  const native::Embedding table(view_weights(stored, Precision::fp32), rows, width);
  const std::array ids = {4, 0, 1, 1, 3, 2, 0, 0, 2, 4, 4, 4, 3, 1};
  const native::Tensor sums = table(ids, 2);
  ASSERT_EQ(sums.rows, 7);
  for (int at = 0; at < std::ssize(ids); at += 2) {
    for (int column = 0; column < width; ++column) {
      EXPECT_EQ(sums[at / 2][column], (2 * (1024 + column)) + (width * (ids[at] + ids[at + 1])));
    }
  }
}

TEST(NativeWeights, NanIsRefusedAndInfinityIsNot) {
  const StoredTensors stored = {{"nan", stored_halves({2}, {0, 0xFC01})},
                                {"infinity", stored_halves({2}, {0x7C00, 0xFC00})}};
  const native::Weights weights = view_weights(stored, Precision::fp32);
  EXPECT_THAT([&] { weights.view("nan", {2}); }, refuses<ModelError>("hold NaN"));
  EXPECT_NO_THROW(weights.view("infinity", {2}));
}

TEST(NativeShapes, AWrongOneIsAnErrorAndNotAStrayRead) {
  StoredTensors stored;
  for (const auto& [name, outputs] :
       {std::pair<std::string, int>{"query", 4}, {"key_value", 8}, {"output", 4}}) {
    stored[name + ".weight"] = stored_zeros({outputs, 4});
    stored[name + ".bias"] = stored_zeros({outputs});
  }
  const native::Attention attention(view_weights(stored, Precision::fp32), 4, 2);
  const auto x = native::Tensor::zeros(6, 4);
  const auto texts = native::equal_segments(2, 3);
  const native::KeysValues memory = attention.project_keys_values(x, texts);

  EXPECT_THAT([&] { attention.query(x.reshaped(3)); }, refuses<Error>("[8, 3], not [8, 4]"));
  EXPECT_THAT([&] { attention.project_keys_values(x, native::equal_segments(2, 4)); },
              refuses<Error>("not within 6 rows"));
  EXPECT_THAT([&] { attention(x, native::equal_segments(3, 2), memory); },
              refuses<Error>("3 texts cannot attend to 2"));
  EXPECT_THAT([&] { attention(x, texts, memory, {native::Tensor::zeros(1, 2)}); },
              refuses<Error>("do not cover"));
  EXPECT_THAT([&] { attention.along_edges(x, {.into = {{0, 1}}, .sources = {1}}); },
              refuses<Error>("no node 1"));
  EXPECT_THROW(matmul(x, x), Error);
  EXPECT_THROW(native::concatenate({x, x.row_block(0, 2)}), Error);
}

INSTANTIATE_TEST_SUITE_P(On, NativeLayers, testing::ValuesIn(cpu::instruction_sets()), identifier);

}  // namespace
}  // namespace espalier::test

#include "espalier/layers.h"

#include <ATen/Parallel.h>
#include <gtest/gtest.h>
#include <torch/csrc/autograd/autograd.h>
#include <torch/utils.h>
#include <cmath>
#include <limits>

#include "layers/batched.h"
#include "layers/one_thread.h"
#include "support/instruction_sets.h"

namespace espalier::test {
namespace {

using namespace layers;

/// Each test runs untuned, and tuned on each instruction set. Sizes are odd, to reach every tail.
class Layers : public testing::TestWithParam<std::string> {
 protected:
  Layers() { torch::manual_seed(1); }

  static void make_ready(torch::nn::Module& module) {
    for (torch::Tensor& parameter : module.parameters()) {
      parameter.normal_(0, 0.3);
    }
    module.eval();
    if (GetParam() != "untuned") {
      tune(module);
    }
  }

  static void expect_close(const torch::Tensor& actual, const torch::Tensor& expected) {
    ASSERT_EQ(actual.sizes(), expected.sizes());
    EXPECT_LT((actual - expected).abs().max().item<double>(), 5e-5);
  }

 private:
  torch::NoGradGuard no_gradients_;
  ForcedInstructionSet forced_{GetParam() == "untuned" ? cpu::instruction_set() : GetParam()};
};

torch::Tensor affine(const Linear& layer, const torch::Tensor& x) {
  return (x.unsqueeze(-2).to(torch::kDouble) * layer->weight).sum(-1) + layer->bias;
}

TEST_P(Layers, LinearIsAnAffineMapAtEverySize) {
  for (const int outputs : {1, 7, 16, 32, 45, 100}) {
    Linear layer(19, outputs);
    make_ready(*layer);
    for (const int rows : {1, 2, 3, 4, 5, 6, 7, 103}) {
      const auto x = torch::randn({rows, 19});
      expect_close(layer(x), affine(layer, x));
      expect_close(layer->forward(x, {.scale = 0.5, .relu = true}), affine(layer, x).relu() / 2);
    }
  }
}

TEST_P(Layers, NormStandardisesTheSumOfItsInputs) {
  for (const int width : {2, 16, 37}) {
    Norm layer(width);
    make_ready(*layer);
    const auto x = torch::randn({7, 3, width}) + torch::arange(width);
    const auto update = torch::randn({3, width});
    const auto expected = torch::layer_norm(x + update, {width}, layer->weight, layer->bias);
    expect_close(layer(x + update), expected);
    expect_close(layer(x, update), expected);
    expect_close(layer(x, update.expand_as(x)), expected);
  }
}

TEST_P(Layers, MatmulHasLibtorchsValuesAndGradientsInEveryLayout) {
  const torch::AutoGradMode with_gradients(true);
  const auto draw = [](torch::IntArrayRef shape) { return torch::randn(shape) / 4; };
  const std::vector<std::pair<torch::Tensor, torch::Tensor>> factors = {
      {draw({1, 1}), draw({1, 1})},
      {draw({2, 101, 300}), draw({35, 300}).t()},
      {draw({300, 5}).t(), draw({300, 3})},
      {draw({2, 5, 3, 7}).transpose(1, 2), draw({1, 3, 7, 19})},
      {draw({5, 7}), draw({2, 3, 7}).mT()},
      {draw({2, 6, 14}).slice(2, 0, 14, 2), draw({2, 1, 1}).expand({2, 7, 9})},
      {draw({0, 3}), draw({3, 2})}};
  for (const auto& [left, right] : factors) {
    SCOPED_TRACE(c10::str(left.sizes(), right.sizes()));
    std::vector inputs = {left.detach().requires_grad_(), right.detach().requires_grad_()};
    const auto bias = right.dim() == 2 ? inputs.emplace_back(draw(right.size(1)).requires_grad_())
                                       : torch::Tensor();
    const auto ours = layers::matmul(inputs[0], inputs[1], bias);
    const auto theirs = inputs[0].matmul(inputs[1]) + (bias.defined() ? bias : torch::zeros({}));
    EXPECT_TRUE(ours.allclose(theirs, 0, 2e-5));
    const auto pull = draw(theirs.sizes());
    const auto expected = torch::autograd::grad({theirs}, inputs, {pull});
    for (int at = 0; const auto& gradient : torch::autograd::grad({ours}, inputs, {pull})) {
      EXPECT_TRUE(gradient.allclose(expected[at++], 0, 2e-5)) << "input " << at;
    }
  }
}

TEST_P(Layers, RoundedProductsAreThoseOfTheFactorsInBf16) {
  // Sizes that end within a word, a panel, a block of rows and a block of depth.
  const auto a = torch::randn({101, 531});
  const auto b = torch::randn({531, 75});
  const auto in_bf16 = [](const torch::Tensor& x) { return x.to(torch::kBFloat16).to(x.dtype()); };
  const auto exact = a.matmul(b);
  for (const auto& left : {in_bf16(a), in_bf16(a).t().contiguous().t()}) {
    for (const auto& right : {in_bf16(b), in_bf16(b).t().contiguous().t()}) {
      const cpu::RoundedProducts rounded(true);
      EXPECT_TRUE(layers::matmul(left, right).allclose(left.matmul(right), 0, 1e-3));
      const auto gap = (layers::matmul(a, b) - exact).abs().max().item<float>();
      EXPECT_EQ(gap > 1e-2, cpu::has_bf16());
      EXPECT_LT(gap, 0.5);
    }
  }
  EXPECT_TRUE(layers::matmul(a, b).allclose(exact, 0, 1e-3));
}

TEST_P(Layers, DropoutZeroesItsShareAndKeepsTheMeanAndItsGradientFollows) {
  const torch::AutoGradMode with_gradients(true);
  const auto x = torch::ones({301, 333}).requires_grad_();
  torch::manual_seed(1);
  const auto dropped = layers::dropout(x, 0.2, true);
  EXPECT_NEAR((dropped == 0).sum().item<double>() / (301 * 333), 0.2, 0.01);
  EXPECT_NEAR(dropped.mean().item<double>(), 1, 0.01);
  EXPECT_TRUE(torch::autograd::grad({dropped.sum()}, {x})[0].equal(dropped));
  EXPECT_FALSE(layers::dropout(x, 0.2, true).equal(dropped));
  torch::manual_seed(1);
  EXPECT_TRUE(layers::dropout(x, 0.2, true).equal(dropped));
  EXPECT_TRUE(layers::dropout(x, 0.2, false).equal(x));
}

/// Section 3.2.1's equations for one sequence [n, d], a pair at a time.
torch::Tensor attend_by_the_paper(const Attention& layer, const torch::Tensor& x,
                                  const PairTerms& terms) {
  const std::int64_t head_width = x.size(1) / layer->heads;
  const auto queries = affine(layer->query, x).view({x.size(0), layer->heads, head_width});
  const auto keys_values =
      affine(layer->key_value, x).view({x.size(0), 2, layer->heads, head_width});
  const auto mixed = torch::zeros_like(queries);
  for (int i = 0; i < x.size(0); ++i) {
    for (int head = 0; head < layer->heads; ++head) {
      double total = 0;
      for (int j = 0; j < x.size(0); ++j) {
        if (terms.bias[i][j].item<float>() == 0) {  // j is in N(i)
          const auto z = terms.relation_vectors[terms.relations[i][j]];
          const double e = queries[i][head].dot(keys_values[j][0][head] + z).item<double>() /
                           std::sqrt(head_width);
          mixed[i][head] += std::exp(e) * (keys_values[j][1][head] + z);
          total += std::exp(e);
        }
      }
      mixed[i][head] /= total;
    }
  }
  return affine(layer->output, mixed.flatten(1));
}

TEST_P(Layers, RelationalAttentionEqualsADirectLoopOverThePapersEquation) {
  constexpr int length = 27;
  Attention layer(15, 3);
  make_ready(*layer);
  const auto cut = (torch::rand({length, length}) < 0.4).fill_diagonal_(false);
  cut.select(1, 0).fill_(false);  // Padding has a neighbour too.
  const PairTerms terms{torch::where(cut, -std::numeric_limits<float>::infinity(), 0.0F),
                        torch::randint(4, {length, length}, torch::kLong), torch::randn({4, 5})};
  const auto x = torch::randn({3, length, 15});
  const auto lengths = torch::tensor({length, 1, 10});

  const auto actual = layer(x, layer->project_keys_values(x, lengths), terms);
  for (int row = 0; row < 3; ++row) {
    const auto kept = lengths[row].item<std::int64_t>();
    expect_close(actual[row].slice(0, 0, kept),
                 attend_by_the_paper(layer, x[row].slice(0, 0, kept), terms));
  }
}

TEST_P(Layers, AttentionAlongEdgesEqualsThatLoopAndHasTheGradientsOfAMaskedTable) {
  constexpr int length = 19;
  Attention layer(15, 3);
  make_ready(*layer);
  const auto cut = (torch::rand({length, length}) < 0.7).fill_diagonal_(false);
  const PairTerms terms{torch::where(cut, -std::numeric_limits<float>::infinity(), 0.0F),
                        torch::randint(4, {length, length}, torch::kLong), torch::randn({4, 5})};
  const auto pairs = cut.logical_not().nonzero();
  const Edges edges{pairs.select(1, 1), pairs.select(1, 0),
                    terms.relations.masked_select(cut.logical_not()), terms.relation_vectors};
  auto x = torch::randn({2, length, 15});
  for (int row = 0; row < 2; ++row) {
    expect_close(layer->along_edges(x, edges)[row], attend_by_the_paper(layer, x[row], terms));
  }
  if (GetParam() == "untuned") {
    const torch::AutoGradMode with_gradients(true);
    const auto gradient = [&](const torch::Tensor& y) {
      return torch::autograd::grad({y.square().mean()}, {x})[0] * 100;
    };
    x.requires_grad_();
    expect_close(gradient(layer->along_edges(x, edges)),
                 gradient(layer(x, layer->project_keys_values(x), terms)));
  }
}

TEST_P(Layers, SequencesEndToEndAttendAsEachDoesAloneAndHaveItsGradient) {
  Attention layer(15, 3);
  make_ready(*layer);
  const Padding padding{torch::tensor({{0, 1, 0, 0}, {2, 3, 4, 5}, {6, 3, 3, 3}}),
                        torch::tensor({0, 1, 4, 5, 6, 7, 8}), torch::tensor({2, 4, 1})};
  auto x = torch::randn({7, 15});
  const auto each_alone = [&] {
    std::vector<torch::Tensor> parts = x.unsqueeze(0).split_with_sizes({2, 4, 1}, 1);
    for (torch::Tensor& part : parts) {
      part = layer(part, layer->project_keys_values(part))[0];
    }
    return torch::cat(parts);
  };
  expect_close(layer->within_sequences(x, padding), each_alone());
  if (GetParam() == "untuned") {
    const torch::AutoGradMode with_gradients(true);
    const auto gradient = [&](const torch::Tensor& y) {
      return torch::autograd::grad({y.square().sum()}, {x})[0];
    };
    x.requires_grad_();
    expect_close(gradient(layer->within_sequences(x, padding)), gradient(each_alone()));
  }
}

TEST_P(Layers, ASharedMemoryActsAsACopyForEachUtterance) {
  Attention layer(12, 2);
  make_ready(*layer);
  const auto items = torch::randn({1, 37, 12});
  const auto x = torch::randn({3, 7, 12});
  const auto expected = layer(x, layer->project_keys_values(items.expand({3, -1, -1})));
  expect_close(layer(x, layer->project_keys_values(items)), expected);
  expect_close(layer(x, layer->project_shared_keys_values(items[0])), expected);
  expect_close(layer(x, layer->project_keys_values(items, torch::tensor({37}))), expected);
}

TEST_P(Layers, InInt8ThousandsOfFaintItemsKeepTheirWeight) {
  Attention layer(2, 1);
  layer->query->weight.zero_();
  layer->query->bias.fill_(std::sqrt(2.0));
  layer->key_value->weight.copy_(torch::tensor({{1, 0}, {0, 0}, {0, 1}, {0, 1}}));
  layer->output->weight.copy_(torch::eye(2));
  tune(*layer, Precision::int8);
  // One item has the score 7 and the value 0, one the score -7, and the rest the score 0 and the
  // value 1.
  const auto items = torch::tensor({0.0F, 1.0F}).repeat({2502, 1});
  items[0] = torch::tensor({7.0F, 0.0F});
  items[1] = torch::tensor({-7.0F, 0.0F});
  const auto mixed = layer(torch::zeros({1, 1, 2}), layer->project_shared_keys_values(items));
  EXPECT_NEAR(mixed[0][0][0].item<double>(), 2500 / (2500 + std::exp(7)), 0.02);
}

TEST_P(Layers, BiLstmEqualsLibtorchsOnEachSequenceAlone) {
  BiLstm layer(6, 22);
  make_ready(*layer);
  torch::nn::LSTM reference(torch::nn::LSTMOptions(6, 11).bidirectional(true));
  auto ours = layer->named_parameters();
  for (auto& parameter : reference->named_parameters()) {
    const std::string& name = parameter.key();  // Such as weight_ih_l0_reverse.
    parameter->copy_(ours[std::string(name.ends_with("reverse") ? "backwards" : "forwards") +
                          (name.find("_ih_") != std::string::npos ? "_input." : "_recurrent.") +
                          name.substr(0, name.find('_'))]);
  }
  const auto x = torch::randn({3, 7, 6});
  const auto lengths = torch::tensor({4, 7, 1});

  const auto states = layer(x, lengths);
  const auto finals = BiLstmImpl::final_states(states, lengths);
  for (int row = 0; row < 3; ++row) {
    const auto kept = lengths[row].item<std::int64_t>();
    const auto [expected, last] = reference(x[row].slice(0, 0, kept).unsqueeze(1));
    expect_close(states[row].slice(0, 0, kept), expected.squeeze(1));
    expect_close(finals[row], std::get<0>(last).flatten());
  }
}

TEST(OneThread, HoldsOpenMpAndMklAndGivesBackTheProgramsCount) {
  at::set_num_threads(2);
  const std::string before = at::get_parallel_info();
  {
    const cpu::OneThread alone;
    EXPECT_EQ(at::get_num_threads(), 1);
    EXPECT_EQ(at::get_parallel_info().find("mkl_get_max_threads() : 2"), std::string::npos);
  }
  EXPECT_EQ(at::get_parallel_info(), before);
}

INSTANTIATE_TEST_SUITE_P(Plain, Layers, testing::Values("untuned"), identifier);
INSTANTIATE_TEST_SUITE_P(Tuned, Layers, testing::ValuesIn(cpu::instruction_sets()), identifier);

}  // namespace
}  // namespace espalier::test

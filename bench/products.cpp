// Our prepacked matrix product beside oneDNN's, in GFLOP/s. Run it with OMP_NUM_THREADS=1.

#include <chrono>
#include <cstdio>
#include <dnnl.hpp>
#include <vector>

#include "layers/packed_linear.h"

namespace {

constexpr int inputs = 128;
constexpr int outputs = 256;

double gigaflops(int rows, const auto& multiply) {
  const int repeats = 300'000 / rows;
  multiply();
  const auto began = std::chrono::steady_clock::now();
  for (int repeat = 0; repeat < repeats; ++repeat) {
    multiply();
  }
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - began;
  return 2e-9 * rows * inputs * outputs * repeats / taken.count();
}

void compare(int rows) {
  std::vector<float> weight(outputs * inputs, 0.01F);
  std::vector<float> bias(outputs, 0.5F);
  std::vector<float> x(rows * inputs, 1.0F);
  std::vector<float> out(rows * outputs);
  const espalier::cpu::PackedLinear ours({weight.data(), outputs, inputs}, bias);

  using Tag = dnnl::memory::format_tag;
  const dnnl::engine cpu(dnnl::engine::kind::cpu, 0);
  dnnl::stream stream(cpu);
  const auto layout = [](int height, int width, Tag tag) {
    return dnnl::memory::desc({height, width}, dnnl::memory::data_type::f32, tag);
  };
  const dnnl::matmul::primitive_desc plan(
      cpu, layout(rows, inputs, Tag::ab), layout(inputs, outputs, Tag::any),
      layout(1, outputs, Tag::ab), layout(rows, outputs, Tag::ab));
  dnnl::memory plain(layout(inputs, outputs, Tag::ba), cpu, weight.data());
  dnnl::memory packed(plan.weights_desc(), cpu);
  dnnl::reorder(plain, packed).execute(stream, plain, packed);
  const dnnl::matmul theirs(plan);
  const std::unordered_map<int, dnnl::memory> arguments = {
      {DNNL_ARG_SRC, {plan.src_desc(), cpu, x.data()}},
      {DNNL_ARG_WEIGHTS, packed},
      {DNNL_ARG_BIAS, {plan.bias_desc(), cpu, bias.data()}},
      {DNNL_ARG_DST, {plan.dst_desc(), cpu, out.data()}}};

  std::printf(
      "%4d rows: ours %.0f, oneDNN %.0f\n", rows,
      gigaflops(rows, [&] { ours.apply({x.data(), rows, inputs}, {out.data(), rows, outputs}); }),
      gigaflops(rows, [&] { theirs.execute(stream, arguments); }));
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape)
  for (const int rows : {1, 5, 64, 320}) {
    compare(rows);
  }
}

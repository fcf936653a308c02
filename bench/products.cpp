// Our prepacked matrix products beside oneDNN's, in billions of operations a second. Ours take and
// give floats; oneDNN's left factor is rounded beforehand. Run it with OMP_NUM_THREADS=1.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <dnnl.hpp>
#include <vector>

#include "kernels/packed_linear.h"

namespace {

using espalier::Precision;
using Type = dnnl::memory::data_type;

struct Shape {
  int rows;
  int inputs;
  int outputs;
};

struct Kind {
  const char* name;
  Precision precision;
  Type left;
  Type right;
};

/// The best of five spells.
double rate(Shape shape, const auto& multiply) {
  const double operations = 2.0 * shape.rows * shape.inputs * shape.outputs;
  const int repeats = 1 + static_cast<int>(4e9 / operations);
  double best = 0;
  for (int spell = 0; spell < 5; ++spell) {
    const auto began = std::chrono::steady_clock::now();
    for (int repeat = 0; repeat < repeats; ++repeat) {
      multiply();
    }
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - began;
    best = std::max(best, 1e-9 * operations * repeats / taken.count());
  }
  return best;
}

double ours(Shape shape, const Kind& kind) {
  const auto [rows, inputs, outputs] = shape;
  const std::vector<float> weight(outputs * inputs, 0.01F);
  const std::vector<float> bias(outputs, 0.5F);
  const hwy::AlignedVector<float> x(rows * inputs, 1.0F);
  hwy::AlignedVector<float> out(rows * outputs);
  const espalier::cpu::PackedLinear layer({weight.data(), outputs, inputs}, bias, kind.precision);
  return rate(shape, [&] { layer.apply({x.data(), rows, inputs}, {out.data(), rows, outputs}); });
}

/// Zero if oneDNN has no such product for this CPU.
double theirs(Shape shape, const Kind& kind) {
  using Tag = dnnl::memory::format_tag;
  const auto [rows, inputs, outputs] = shape;
  const dnnl::engine cpu(dnnl::engine::kind::cpu, 0);
  const dnnl::stream stream(cpu);
  const dnnl::matmul::primitive_desc plan(
      cpu, {{rows, inputs}, kind.left, Tag::ab}, {{inputs, outputs}, kind.right, Tag::any},
      {{1, outputs}, Type::f32, Tag::ab}, {{rows, outputs}, Type::f32, Tag::ab}, {},
      /*allow_empty=*/true);
  if (!plan) {
    return 0;
  }
  const auto filled = [&](const dnnl::memory::desc& layout) {
    const dnnl::memory memory(layout, cpu);
    std::fill_n(static_cast<char*>(memory.get_data_handle()), layout.get_size(), 0x3C);
    return memory;
  };
  const std::unordered_map<int, dnnl::memory> arguments = {
      {DNNL_ARG_SRC, filled(plan.src_desc())},
      {DNNL_ARG_WEIGHTS, filled(plan.weights_desc())},
      {DNNL_ARG_BIAS, filled(plan.bias_desc())},
      {DNNL_ARG_DST, filled(plan.dst_desc())}};
  const dnnl::matmul product(plan);
  return rate(shape, [&] { product.execute(stream, arguments); });
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape)
  for (const Kind& kind : {Kind{"fp32", Precision::fp32, Type::f32, Type::f32},
                           Kind{"bf16", Precision::bf16, Type::bf16, Type::bf16},
                           Kind{"int8", Precision::int8, Type::u8, Type::s8}}) {
    for (const Shape shape :
         {Shape{1, 128, 256}, {5, 128, 256}, {320, 128, 256}, {384, 512, 512}}) {
      std::printf("%s, %3d x %d x %d: ours %4.0f, oneDNN %4.0f\n", kind.name, shape.rows,
                  shape.inputs, shape.outputs, ours(shape, kind), theirs(shape, kind));
    }
  }
}

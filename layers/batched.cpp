#include "layers/batched.h"

#include <hwy/aligned_allocator.h>
#include <algorithm>

#include "kernels/instruction_sets.h"
#include "kernels/products.h"
#include "kernels/rows.h"

namespace espalier::cpu {
namespace {

constexpr int block_rows = 96;
constexpr int block_depth = 256;
/// Below this many multiplications, waking a thread costs more than it saves.
constexpr double worth_sharing = 1 << 20;

thread_local bool rounding = false;
thread_local int cores_left_alone = 0;

using Scratch = hwy::AlignedVector<float>;

float* room_for(std::size_t count, Scratch& scratch) {
  scratch.resize(std::max(scratch.size(), count));
  return scratch.data();
}

ConstMatrix transposed(ConstMatrix x, Scratch& scratch) {
  const Matrix out{room_for(static_cast<std::size_t>(x.rows) * x.columns, scratch), x.columns,
                   x.rows};
  transpose(x, out);
  return out;
}

Panels packed(ConstMatrix b, Scratch& scratch) {
  float* const words =
      room_for(hwy::DivCeil(b.rows, 2) * hwy::RoundUpTo(b.columns, Panels::width), scratch);
  pack_bf16(b, words);
  return {Precision::bf16, words};
}

/// The rows of one product from `first` up to `past`.
void multiply_rows(const Multiplication& job, int first, int past, const Batching& how) {
  thread_local Scratch for_a;
  thread_local Scratch for_b;
  thread_local Scratch for_panels;
  const ConstMatrix whole_b = how.b_is_transposed ? transposed(job.b, for_b) : job.b;
  const int deepest = block_depth * (how.rounded ? 2 : 1);
  for (int k = 0; k < whole_b.rows; k += deepest) {
    const ConstMatrix b = whole_b.row_block(k, std::min(deepest, whole_b.rows - k));
    const Panels panels = how.rounded ? packed(b, for_panels) : Panels{};
    const Epilogue epilogue{.bias = k == 0 ? how.bias : nullptr, .accumulate = k > 0};
    for (int row = first; row < past; row += block_rows) {
      const Matrix out = job.out.row_block(row, std::min(block_rows, past - row));
      const ConstMatrix a = how.a_is_transposed
                                ? job.a.row_block(k, b.rows).column_block(row, out.rows)
                                : job.a.row_block(row, out.rows).column_block(k, b.rows);
      if (how.rounded) {
        multiply_packed(how.a_is_transposed ? transposed(a, for_a) : a, panels, out, epilogue);
      } else if (how.a_is_transposed) {
        multiply_transposed(a, b, out, epilogue);
      } else {
        multiply(a, b, out, epilogue);
      }
    }
  }
}

}  // namespace

RoundedProducts::RoundedProducts(bool wanted) {
  rounding = wanted && has_bf16();
}

RoundedProducts::~RoundedProducts() {
  rounding = false;
}

bool RoundedProducts::on() {
  return rounding;
}

void leave_cores_alone(int count) {
  cores_left_alone = count;
}

void multiply_all(std::span<const Multiplication> all, const Batching& how) {
  const auto count = static_cast<int>(all.size());
  const int rows = all.front().out.rows;
  const double work =
      static_cast<double>(count) * rows * all.front().b.rows * all.front().b.columns;
  const int threads = work < worth_sharing ? 1 : std::max(how.threads - cores_left_alone, 1);
  const int parts = (threads + count - 1) / count;
  const int part_rows = (rows + parts - 1) / parts;
  // libtorch's own threads are OpenMP's, and would spin against those of any other pool.
#pragma omp parallel for num_threads(threads) if (threads > 1)
  for (int task = 0; task < count * parts; ++task) {
    const int first = task % parts * part_rows;
    multiply_rows(all[task / parts], first, std::min(rows, first + part_rows), how);
  }
}

}  // namespace espalier::cpu

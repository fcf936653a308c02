#include "layers/batched.h"

#include <hwy/aligned_allocator.h>
#include <algorithm>

#include "layers/kernels.h"
#include "layers/products.h"

namespace espalier::cpu {
namespace {

constexpr int block_rows = 96;
constexpr int block_depth = 256;
/// Below this many multiplications, waking a thread costs more than it saves.
constexpr double worth_sharing = 1 << 20;

/// The rows of one product from `first` up to `past`.
void multiply_rows(const Multiplication& job, int first, int past, const Batching& how) {
  ConstMatrix b = job.b;
  if (how.b_is_transposed) {
    thread_local hwy::AlignedVector<float> storage;
    storage.resize(std::max(storage.size(), static_cast<std::size_t>(b.rows) * b.columns));
    const Matrix upright{storage.data(), b.columns, b.rows};
    transpose(b, upright);
    b = upright;
  }
  for (int k = 0; k < b.rows; k += block_depth) {
    const int depth = std::min(block_depth, b.rows - k);
    const Epilogue epilogue{.bias = k == 0 ? how.bias : nullptr, .accumulate = k > 0};
    for (int row = first; row < past; row += block_rows) {
      const int rows = std::min(block_rows, past - row);
      const Matrix out = job.out.row_block(row, rows);
      if (how.a_is_transposed) {
        multiply_transposed(job.a.row_block(k, depth).column_block(row, rows),
                            b.row_block(k, depth), out, epilogue);
      } else {
        multiply(job.a.row_block(row, rows).column_block(k, depth), b.row_block(k, depth), out,
                 epilogue);
      }
    }
  }
}

}  // namespace

void multiply_all(std::span<const Multiplication> all, const Batching& how) {
  const auto count = static_cast<int>(all.size());
  const int rows = all.front().out.rows;
  const double work =
      static_cast<double>(count) * rows * all.front().b.rows * all.front().b.columns;
  const int threads = work < worth_sharing ? 1 : how.threads;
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

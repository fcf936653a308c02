#include "espalier/native/tensor.h"

#include <fmt/format.h>
#include <algorithm>

#include "kernels/native/shapes.h"
#include "kernels/products.h"
#include "kernels/rows.h"

namespace espalier::native {
namespace {

std::size_t size_of(ConstMatrix x) {
  return static_cast<std::size_t>(x.rows) * x.columns;
}

}  // namespace

std::vector<Segment> equal_segments(int count, int length) {
  std::vector<Segment> segments(count);
  for (int index = 0; index < count; ++index) {
    segments[index] = {index * length, length};
  }
  return segments;
}

Tensor::Tensor(int height, int width) : Matrix{nullptr, height, width} {
  if (height < 0 || width < 0) {
    throw Error(fmt::format("a tensor cannot be [{}, {}]", height, width));
  }
  // Aligned by hand, because glibc's aligned allocations fragment its heap.
  constexpr std::size_t cache_line = 64;
  const std::size_t bytes = size_of(*this) * sizeof(float);
  std::size_t room = bytes + cache_line;
  storage_ = std::make_shared_for_overwrite<float[]>(room / sizeof(float));
  void* start = storage_.get();
  data = static_cast<float*>(std::align(cache_line, bytes, start, room));
}

Tensor Tensor::zeros(int height, int width) {
  Tensor tensor(height, width);
  std::fill_n(tensor.data, size_of(tensor), 0.0F);
  return tensor;
}

Tensor Tensor::copy_of(ConstMatrix x) {
  Tensor tensor(x.rows, x.columns);
  copy(x, tensor);
  return tensor;
}

Tensor Tensor::reshaped(int width) const {
  if (width < 1 || size_of(*this) % width != 0) {
    throw Error(fmt::format("[{}, {}] cannot be cut into rows of {}", rows, columns, width));
  }
  Tensor other = *this;
  other.rows = static_cast<int>(size_of(*this) / width);
  other.stride = other.columns = width;
  return other;
}

void copy(ConstMatrix source, Matrix target) {
  check_shape("the source of a copy", source, target.rows, target.columns);
  for (int row = 0; row < source.rows; ++row) {
    std::ranges::copy(source[row], target[row].begin());
  }
}

void add(ConstMatrix update, Matrix target) {
  const bool repeated = update.rows == 1;
  check_shape("an update", update, repeated ? 1 : target.rows, target.columns);
  for (int row = 0; row < target.rows; ++row) {
    cpu::add(target[row], update[repeated ? 0 : row], target[row]);
  }
}

Tensor concatenate(std::initializer_list<ConstMatrix> parts) {
  int width = 0;
  for (const ConstMatrix& part : parts) {
    width += part.columns;
  }
  Tensor whole(std::empty(parts) ? 0 : parts.begin()->rows, width);
  for (int column = 0; const ConstMatrix& part : parts) {
    copy(part, whole.column_block(column, part.columns));
    column += part.columns;
  }
  return whole;
}

Tensor gather(ConstMatrix x, std::span<const int> rows) {
  Tensor gathered(static_cast<int>(rows.size()), x.columns);
  for (int index = 0; index < gathered.rows; ++index) {
    check_index("row", rows[index], x.rows);
    std::ranges::copy(x[rows[index]], gathered[index].begin());
  }
  return gathered;
}

Tensor mean(ConstMatrix x, Segments segments) {
  check_segments(segments, x.rows);
  Tensor means = Tensor::zeros(static_cast<int>(segments.size()), x.columns);
  for (int index = 0; index < means.rows; ++index) {
    const auto [first, count] = segments[index];
    const std::span<float> sum = means[index];
    for (int row = first; row < first + count; ++row) {
      cpu::add(sum, x[row], sum);
    }
    if (count > 1) {
      std::ranges::for_each(sum, [count](float& value) { value /= static_cast<float>(count); });
    }
  }
  return means;
}

Tensor transpose(ConstMatrix x) {
  Tensor transposed(x.columns, x.rows);
  cpu::transpose(x, transposed);
  return transposed;
}

Tensor matmul(ConstMatrix a, ConstMatrix b) {
  check_shape("a product's right factor", b, a.columns, b.columns);
  Tensor product(a.rows, b.columns);
  cpu::multiply(a, b, product);
  return product;
}

void softmax(Matrix scores) {
  if (scores.columns > 0) {
    cpu::softmax_rows(scores);
  }
}

void activate(Activation activation, Matrix x) {
  cpu::activate_rows(activation, x);
}

}  // namespace espalier::native

#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <span>
#include <vector>

#include "espalier/error.h"

/// Inference on Espalier's CPU kernels, without libtorch.
///
/// There is no padding. A batch is one matrix with a row for each token of each text in turn, and a
/// Segment says which rows are one text's. A function throws Error if its arguments' shapes differ.
namespace espalier::native {

/// A run of consecutive rows.
struct Segment {
  int first = 0;
  int count = 0;
};

using Segments = std::span<const Segment>;

/// `count` segments of `length` rows each, one after another.
ESPALIER_API std::vector<Segment> equal_segments(int count, int length);

/// A view of numbers in rows, which need not be adjacent. It checks no bounds.
template <typename Element>
struct MatrixView {
  Element* data = nullptr;
  int rows = 0;
  int columns = 0;
  std::ptrdiff_t stride = columns;

  std::span<Element> operator[](int row) const {
    return {data + (row * stride), static_cast<std::size_t>(columns)};
  }

  MatrixView row_block(int first, int count) const {
    return {data + (first * stride), count, columns, stride};
  }
  MatrixView row_block(Segment segment) const { return row_block(segment.first, segment.count); }

  MatrixView column_block(int first, int count) const {
    return {data + first, rows, count, stride};
  }

  operator MatrixView<const Element>() const { return {data, rows, columns, stride}; }
};

using Matrix = MatrixView<float>;
using ConstMatrix = MatrixView<const float>;

/// A matrix that owns its numbers, which are contiguous. Copies share them.
class ESPALIER_API Tensor : public Matrix {
 public:
  Tensor() = default;

  /// Its numbers are not initialised.
  Tensor(int height, int width);

  static Tensor zeros(int height, int width);
  static Tensor copy_of(ConstMatrix x);

  /// The same numbers, in rows of another `width`.
  Tensor reshaped(int width) const;

 private:
  std::shared_ptr<float[]> storage_;
};

/// Writes `source` over `target`.
ESPALIER_API void copy(ConstMatrix source, Matrix target);

/// Adds `update` to `target`. An `update` of one row is added to every row.
ESPALIER_API void add(ConstMatrix update, Matrix target);

/// `parts` side by side.
ESPALIER_API Tensor concatenate(std::initializer_list<ConstMatrix> parts);

/// The `rows` of `x`, in that order.
ESPALIER_API Tensor gather(ConstMatrix x, std::span<const int> rows);

/// A row for each segment: the mean of its rows of `x`, or zeros if it has none.
ESPALIER_API Tensor mean(ConstMatrix x, Segments segments);

ESPALIER_API Tensor transpose(ConstMatrix x);

/// The product of `a` and `b`, in 32 bits whatever the model's precision.
ESPALIER_API Tensor matmul(ConstMatrix a, ConstMatrix b);

/// Of each row, in place.
ESPALIER_API void softmax(Matrix scores);

enum class Activation { relu, elu, gelu, sigmoid, tanh };

/// In place. GELU is the exact one, not its approximation by tanh.
ESPALIER_API void activate(Activation activation, Matrix x);

}  // namespace espalier::native

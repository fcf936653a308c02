#pragma once

#include <cstddef>
#include <span>

namespace espalier::cpu {

/// A view of floats in rows, which need not be adjacent.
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
  MatrixView column_block(int first, int count) const {
    return {data + first, rows, count, stride};
  }

  operator MatrixView<const float>() const { return {data, rows, columns, stride}; }
};

using Matrix = MatrixView<float>;
using ConstMatrix = MatrixView<const float>;

}  // namespace espalier::cpu

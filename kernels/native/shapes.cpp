#include "kernels/native/shapes.h"

#include <fmt/format.h>

namespace espalier::native {

void check_shape(const char* what, ConstMatrix x, int rows, int columns) {
  if (x.rows != rows || x.columns != columns) {
    throw Error(
        fmt::format("{} is [{}, {}], not [{}, {}]", what, x.rows, x.columns, rows, columns));
  }
}

void check_segments(Segments segments, int rows) {
  for (const auto [first, count] : segments) {
    if (first < 0 || count < 0 || count > rows - first) {
      throw Error(fmt::format("a segment of {} rows from row {} is not within {} rows", count,
                              first, rows));
    }
  }
}

void check_index(const char* what, std::int64_t index, int count) {
  if (index < 0 || index >= count) {
    throw Error(fmt::format("there is no {} {} among {}", what, index, count));
  }
}

}  // namespace espalier::native

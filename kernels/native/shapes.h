#pragma once

#include <cstdint>

#include "espalier/native/tensor.h"

// Plugins call the native layers with whatever they like, and the kernels check no bounds.
namespace espalier::native {

/// Throws Error, naming `what` was given, unless `x` is [rows, columns].
void check_shape(const char* what, ConstMatrix x, int rows, int columns);

/// Throws Error unless every segment is within the first `rows` rows.
void check_segments(Segments segments, int rows);

/// Throws Error, naming `what` it is, unless `index` is from 0 to `count - 1`.
void check_index(const char* what, std::int64_t index, int count);

}  // namespace espalier::native

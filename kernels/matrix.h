#pragma once

#include "espalier/native/tensor.h"

// The kernels work on the same views that plugins do.
namespace espalier::cpu {

using native::ConstMatrix;
using native::Matrix;
using native::MatrixView;
using native::Segment;
using native::Segments;
using native::Tensor;

}  // namespace espalier::cpu

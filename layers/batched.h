#pragma once

#include <span>

#include "kernels/matrix.h"

namespace espalier::cpu {

/// out = a b + bias, where either factor may be stored as its transpose.
struct Multiplication {
  ConstMatrix a;
  ConstMatrix b;
  Matrix out;
};

struct Batching {
  bool a_is_transposed = false;
  bool b_is_transposed = false;
  const float* bias = nullptr;
  int threads = 1;
  /// Round both factors to bf16. The sums stay floats.
  bool rounded = false;
};

/// While one lives, and if the CPU has instructions for bf16, this thread's large products of
/// tensors are rounded. They then take about half the time, and training learns as well from them.
class RoundedProducts {
 public:
  explicit RoundedProducts(bool wanted);
  ~RoundedProducts();

  static bool on();
};

/// This thread's products use so many threads fewer than they are given, and at least one.
void leave_cores_alone(int count);

/// Does products of one shape, in blocks that stay in cache. The results do not depend on the
/// number of threads.
void multiply_all(std::span<const Multiplication> all, const Batching& how);

}  // namespace espalier::cpu

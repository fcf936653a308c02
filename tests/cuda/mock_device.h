#pragma once

#include <cstddef>
#include <limits>

#include "decoder/cuda/accelerator.h"

// A libtorch device that computes on the CPU, and refuses what a GPU would:
//
// - An operation cannot mix its tensors with the host's, scalars apart.
// - Its memory is unreadable to the host, and a kernel may be given no other.
// - Its memory can run out.
namespace espalier::test {

/// The first call registers the device with libtorch, which from then on takes it for the process's
/// one accelerator. Tests on a real GPU need another process, as ctest gives them.
const cuda::Accelerator& mock_accelerator();

struct MockMeters {
  /// Allocations fail beyond this many bytes.
  std::size_t capacity = std::numeric_limits<std::size_t>::max();
  std::size_t in_use = 0;
  std::size_t peak = 0;
  int refusals = 0;
  /// How often the host would have waited for a GPU: to read, or in a copy that blocks.
  int waits = 0;
  /// Of libtorch's, and of our own kernels.
  int operations = 0;
  int launches = 0;
  /// The utterances in the latest search.
  int last_searched = 0;
  /// Those of all searches, and what those have read of weights in bf16.
  int searched = 0;
  std::int64_t weight_bytes = 0;
};

MockMeters& mock_meters();

}  // namespace espalier::test

#pragma once

#include <cstdint>

#ifdef __CUDACC__
#define ESPALIER_DEVICE __device__
#define ESPALIER_NOT_INLINED __noinline__
#define ESPALIER_UNROLL _Pragma("unroll 16")
#else
#define ESPALIER_DEVICE
#define ESPALIER_NOT_INLINED
#define ESPALIER_UNROLL
#endif

// Each kernel is the work of one block of threads. It knows the hardware only as a `Block`, so the
// tests run the same source on the host.
//
//     int index()                  which block
//     int thread()                 from 0 to block_size - 1
//     void sync()                  a barrier for the whole block, which orders its memory
//     T shuffle_xor(T, int mask)   swaps with lane ^ mask of the warp, and orders no memory
//     T& shared<T>()               the block's shared memory, uninitialised
//     T load(const T*)             a Quad or a Bf16Quad of weights, which no kernel writes
//     void multiply_add(Quad& sums, Quad upper, Quad lower, Bf16Quad weights)
//
// In `multiply_add` a whole warp rounds 16 rows of 16 inputs to bf16, and multiplies them by the
// weights of 8 outputs. Lane 4 g + m gives the inputs from 4 m on: of row g, of row g + 8, and of
// output g. Its sums are outputs 2 m and 2 m + 1 of row g, and then of row g + 8.
namespace espalier::cuda {

inline constexpr int warp_size = 32;
inline constexpr int warp_count = 4;
inline constexpr int block_size = warp_count * warp_size;

/// Four neighbouring numbers, which take one instruction to load.
struct alignas(16) Quad {
  float at[4];
};

/// The same as the upper halves of floats, the earlier of each pair in the lower bits.
struct alignas(8) Bf16Quad {
  std::uint32_t pairs[2];
};

ESPALIER_DEVICE inline int clamped(int value, int least, int most) {
  const int above = value < least ? least : value;
  return above < most ? above : most;
}

/// Shares the numbers below `count` among the block's threads, and waits for them all.
template <typename Block, typename Work>
ESPALIER_DEVICE void share_out(Block& block, int count, const Work& work) {
  for (int at = block.thread(); at < count; at += block_size) {
    work(at);
  }
  block.sync();
}

/// The same for each row and column of a table.
template <typename Block, typename Work>
ESPALIER_DEVICE void share_out(Block& block, int rows, int columns, const Work& work) {
  share_out(block, rows * columns, [&](int at) { work(at / columns, at % columns); });
}

/// The same among its warps. `work` also gets the thread's lane.
template <typename Block, typename Work>
ESPALIER_DEVICE void share_among_warps(Block& block, int count, const Work& work) {
  for (int at = block.thread() / warp_size; at < count; at += warp_count) {
    work(at, block.thread() % warp_size);
  }
  block.sync();
}

/// Gives every lane of the warp the sum of `term(0)` to `term(count - 1)`.
template <typename Block, typename Term>
ESPALIER_DEVICE float warp_sum(Block& block, int count, const Term& term) {
  float sum = 0;
  for (int at = block.thread() % warp_size; at < count; at += warp_size) {
    sum += term(at);
  }
  for (int distance = warp_size / 2; distance > 0; distance /= 2) {
    sum += block.shuffle_xor(sum, distance);
  }
  return sum;
}

}  // namespace espalier::cuda

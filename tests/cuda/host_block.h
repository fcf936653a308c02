#pragma once

#include <c10/util/BFloat16.h>
#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <functional>

#include "layers/cuda/block.h"

// The kernels' Block on the host. Its threads poll, so that they can be fibres or real ones.
namespace espalier::test {

/// What the threads of one block have in common.
struct BlockMemory {
  /// One word of a shuffled value, under the number of the exchange that it belongs to.
  using Word = std::atomic<std::uint64_t>;
  using Message = std::array<Word, 8>;

  explicit BlockMemory(int block) : index(block) { shared.fill(std::byte{0xCD}); }

  int index;
  alignas(std::max_align_t) std::array<std::byte, 8192> shared;
  /// Arrivals at barriers, all told.
  std::atomic<int> arrivals = 0;
  /// By sender and by the bit that it flips. A sender can be one exchange ahead, so there are two.
  std::array<std::array<std::array<Message, 2>, 5>, cuda::block_size> mail = {};

  /// What a lane gives to a warp's product, as bf16.
  struct Factors {
    std::array<c10::BFloat16, 4> upper, lower, weights;
  };
  /// By warp. A lane can be one product ahead here too.
  std::array<std::array<std::array<Factors, cuda::warp_size>, 2>, cuda::warp_count> factors = {};
  std::array<std::atomic<int>, cuda::warp_count> givers = {};
};

/// What kernels have read of weights in bf16, on this thread.
inline thread_local std::int64_t weight_bytes_read = 0;

/// One thread's view of its block.
class HostBlock {
 public:
  /// `yield` lets the other threads run. It is told whether this one got anywhere since the last.
  HostBlock(BlockMemory& memory, int thread, std::function<void(bool progressed)> yield)
      : memory_(memory), thread_(thread), yield_(std::move(yield)) {}

  int index() const { return memory_.index; }
  int thread() const { return thread_; }

  void sync() {
    memory_.arrivals.fetch_add(1, std::memory_order_release);
    const int due = ++barriers_ * cuda::block_size;
    wait_until([&] { return memory_.arrivals.load(std::memory_order_relaxed) >= due; });
    std::ignore = memory_.arrivals.load(std::memory_order_acquire);
  }

  /// Relaxed, so that ThreadSanitizer sees no more order than a GPU's shuffle gives.
  template <typename T>
  T shuffle_xor(T value, int mask) {
    auto words = std::bit_cast<std::array<std::uint32_t, sizeof(T) / 4>>(value);
    static_assert(sizeof(T) / 4 <= std::tuple_size_v<BlockMemory::Message>);

    const int bit = std::countr_zero(static_cast<unsigned>(mask));
    const std::uint64_t exchange = ++exchanges_.at(bit);
    BlockMemory::Message& out = memory_.mail[thread_][bit][exchange % 2];
    const BlockMemory::Message& in = memory_.mail[thread_ ^ mask][bit][exchange % 2];
    for (std::size_t at = 0; at < words.size(); ++at) {
      out[at].store((exchange << 32) | words[at], std::memory_order_relaxed);
    }
    for (std::size_t at = 0; at < words.size(); ++at) {
      wait_until([&] { return in[at].load(std::memory_order_relaxed) >> 32 == exchange; });
      words[at] = static_cast<std::uint32_t>(in[at].load(std::memory_order_relaxed));
    }
    return std::bit_cast<T>(words);
  }

  static cuda::Quad load(const cuda::Quad* weights) { return *weights; }

  static cuda::Bf16Quad load(const cuda::Bf16Quad* weights) {
    weight_bytes_read += sizeof *weights;
    return *weights;
  }

  void multiply_add(cuda::Quad& sums, cuda::Quad upper, cuda::Quad lower, cuda::Bf16Quad weights) {
    const int lane = thread_ % cuda::warp_size;
    auto& all = memory_.factors[thread_ / cuda::warp_size][products_ % 2];
    std::atomic<int>& givers = memory_.givers[thread_ / cuda::warp_size];
    std::ranges::copy(upper.at, all[lane].upper.begin());
    std::ranges::copy(lower.at, all[lane].lower.begin());
    all[lane].weights = std::bit_cast<std::array<c10::BFloat16, 4>>(weights);
    givers.fetch_add(1);
    const int due = ++products_ * cuda::warp_size;
    wait_until([&] { return givers >= due; });
    for (int member = 0; member < 4; ++member) {
      const BlockMemory::Factors& rows = all[(lane / 4 * 4) + member];
      for (int at = 0; at < 2; ++at) {
        const auto& output = all[(4 * ((2 * (lane % 4)) + at)) + member].weights;
        sums.at[at] += dot(rows.upper, output);
        sums.at[2 + at] += dot(rows.lower, output);
      }
    }
  }

  template <typename T>
  T& shared() const {
    static_assert(sizeof(T) <= sizeof memory_.shared);
    return *reinterpret_cast<T*>(memory_.shared.data());
  }

 private:
  static float dot(const std::array<c10::BFloat16, 4>& a, const std::array<c10::BFloat16, 4>& b) {
    float sum = 0;
    for (int at = 0; at < 4; ++at) {
      sum += static_cast<float>(a[at]) * static_cast<float>(b[at]);
    }
    return sum;
  }

  void wait_until(const auto& ready) const {
    for (bool progressed = true; !ready(); progressed = false) {
      yield_(progressed);
    }
  }

  BlockMemory& memory_;
  int thread_;
  std::function<void(bool)> yield_;
  int barriers_ = 0;
  int products_ = 0;
  std::array<std::uint64_t, 5> exchanges_ = {};
};

}  // namespace espalier::test

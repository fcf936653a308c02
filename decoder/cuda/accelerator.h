#pragma once

#include <c10/core/Stream.h>
#include <array>
#include <bitset>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>

#include "decoder/cuda/parsing_kernel.h"
#include "decoder/gpu.h"

namespace espalier::cuda {

/// Of a device.
bool is_out_of_memory(const c10::Error& error);
bool is_out_of_host_memory(const c10::Error& error);

/// Throws OutOfDeviceMemory or std::bad_alloc, or else an Error with the message of `error`.
[[noreturn]] void rethrow(const c10::Error& error);

/// What parsing needs of a GPU beyond libtorch's operations. The tests have stand-ins.
class Accelerator {
 public:
  /// How many batches can be on the device at once. Each lane has a stream and a thread.
  static constexpr int lane_count = 8;

  explicit Accelerator(c10::Device device);
  virtual ~Accelerator();

  c10::Device device() const { return device_; }

  /// Waits for a free lane, calls `work` on its thread and with its stream current, and waits for
  /// that stream. What libtorch throws becomes OutOfDeviceMemory or Error.
  void in_lane(const std::function<void()>& work) const;

  /// Queues it on the current stream.
  virtual void launch(const ParsingKernel& kernel) const = 0;

  /// Whether kernels may be given weights in bf16.
  virtual bool multiplies_bf16() const { return true; }

  /// Waits for the current stream. A copy to the host waits too, but holds up other lanes
  /// meanwhile.
  void wait() const;

  /// Gives back the memory that libtorch holds in reserve, which others cannot allocate.
  virtual void empty_cache() const {}

  /// The same, but only once that has grown large.
  virtual void trim_cache() const {}

 private:
  class Lane;

  int take_lane() const;

  c10::Device device_;
  std::array<std::unique_ptr<Lane>, lane_count> lanes_;
  mutable std::mutex mutex_;
  mutable std::condition_variable freed_;
  mutable std::bitset<lane_count> busy_;
};

}  // namespace espalier::cuda

#include "decoder/cuda/accelerator.h"

#include <c10/core/StreamGuard.h>
#include <c10/core/impl/VirtualGuardImpl.h>

namespace espalier::cuda {

/// Holds the lowest free lane, so that a lone caller always finds the memory that it left cached.
class Accelerator::Turn {
 public:
  explicit Turn(const Accelerator& owner) : owner_(owner) {
    std::unique_lock lock(owner_.mutex_);
    owner_.freed_.wait(lock, [&] { return !owner_.busy_.all(); });
    while (owner_.busy_[lane_]) {
      ++lane_;
    }
    owner_.busy_[lane_] = true;
  }

  ~Turn() {
    const std::scoped_lock lock(owner_.mutex_);
    owner_.busy_[lane_] = false;
    owner_.freed_.notify_one();
  }

  int lane() const { return lane_; }

 private:
  const Accelerator& owner_;
  int lane_ = 0;
};

Accelerator::Accelerator(c10::Device device) : device_(device) {
  const c10::impl::VirtualGuardImpl backend(device.type());
  while (streams_.size() < lane_count) {
    streams_.push_back(backend.getNewStream(device));
  }
}

void Accelerator::in_lane(const std::function<void(int lane)>& work) const try {
  const Turn turn(*this);
  const c10::Stream& stream = streams_[turn.lane()];
  const c10::StreamGuard current(stream);
  work(turn.lane());
  stream.synchronize();
} catch (const c10::OutOfMemoryError&) {
  throw OutOfDeviceMemory();
} catch (const c10::Error& error) {
  throw Error(std::string("the GPU failed: ") + error.what_without_backtrace());
}

}  // namespace espalier::cuda

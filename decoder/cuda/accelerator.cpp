#include "decoder/cuda/accelerator.h"

#include <c10/core/StreamGuard.h>
#include <c10/core/impl/VirtualGuardImpl.h>
#include <c10/util/ScopeExit.h>
#include <future>
#include <thread>

#include "layers/one_thread.h"

namespace espalier::cuda {

/// A stream, and the one thread that feeds it. cuBLAS keeps 32 MB for each pair of a thread and a
/// stream, so callers cannot simply take turns at the streams.
class Accelerator::Lane {
 public:
  explicit Lane(c10::Stream stream)
      : stream_(stream), thread_([this](const std::stop_token& stop) { serve(stop); }) {}

  /// For one caller at a time.
  void run(const std::function<void()>& work) {
    std::unique_lock lock(mutex_);
    task_ = std::packaged_task<void()>([&] {
      const cpu::OneThread alone;
      const c10::StreamGuard current(stream_);
      work();
      stream_.synchronize();
    });
    std::future<void> done = task_.get_future();
    lock.unlock();
    posted_.notify_one();
    done.wait();
    // The lane holds the lock until it has let go of the task.
    lock.lock();
    done.get();
  }

 private:
  void serve(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (posted_.wait(lock, stop, [&] { return task_.valid(); })) {
      std::exchange(task_, {})();
    }
  }

  c10::Stream stream_;
  std::mutex mutex_;
  std::condition_variable_any posted_;
  std::packaged_task<void()> task_;
  std::jthread thread_;
};

bool is_out_of_memory(const c10::Error& error) {
  // cuBLAS and the CUDA runtime allocate for themselves, and their failures have no type.
  const std::string& message = error.msg();
  return dynamic_cast<const c10::OutOfMemoryError*>(&error) != nullptr ||
         message.find("CUBLAS_STATUS_ALLOC_FAILED") != std::string::npos ||
         message.find("cublasCreate") != std::string::npos ||
         message.find("CUDA error: out of memory") != std::string::npos;
}

bool is_out_of_host_memory(const c10::Error& error) {
  return error.msg().find("DefaultCPUAllocator") != std::string::npos;
}

void rethrow(const c10::Error& error) {
  if (is_out_of_memory(error)) {
    throw OutOfDeviceMemory();
  }
  if (is_out_of_host_memory(error)) {
    throw std::bad_alloc();
  }
  throw Error(std::string("libtorch failed: ") + error.what_without_backtrace());
}

Accelerator::Accelerator(c10::Device device) : device_(device) {
  const c10::impl::VirtualGuardImpl backend(device.type());
  for (std::unique_ptr<Lane>& lane : lanes_) {
    lane = std::make_unique<Lane>(backend.getNewStream(device));
  }
}

Accelerator::~Accelerator() = default;

void Accelerator::wait() const {
  c10::impl::VirtualGuardImpl(device_.type()).getStream(device_).synchronize();
}

int Accelerator::take_lane() const {
  std::unique_lock lock(mutex_);
  freed_.wait(lock, [&] { return !busy_.all(); });
  // The lowest, so that a lone caller always finds the memory that it left cached.
  int lane = 0;
  while (busy_[lane]) {
    ++lane;
  }
  busy_[lane] = true;
  return lane;
}

void Accelerator::in_lane(const std::function<void()>& work) const try {
  const int lane = take_lane();
  const auto give_back = c10::make_scope_exit([&] {
    const std::scoped_lock lock(mutex_);
    busy_[lane] = false;
    freed_.notify_one();
  });
  lanes_[lane]->run(work);
} catch (const c10::Error& error) {
  rethrow(error);
}

}  // namespace espalier::cuda

#pragma once

#include <mutex>
#include <shared_mutex>

namespace espalier {

/// Lets work share a device's memory, or have all of it when it did not fit beside the rest.
class MemoryGate {
 public:
  std::shared_lock<std::shared_mutex> beside_others() {
    const std::scoped_lock passing(turnstile_);
    return std::shared_lock(memory_);
  }

  /// The caller must not be beside others already.
  std::unique_lock<std::shared_mutex> alone() {
    const std::scoped_lock no_more_others(turnstile_);
    return std::unique_lock(memory_);
  }

 private:
  std::shared_mutex memory_;
  /// Without it, new work could keep what must be alone waiting for ever.
  std::mutex turnstile_;
};

}  // namespace espalier

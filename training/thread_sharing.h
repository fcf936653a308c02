#pragma once

#include <functional>

namespace espalier {

/// Keeps training fast beside other programs. libtorch's threads spin while they wait for one
/// another, so every operation stalls once one of them loses its core. They then sleep instead, and
/// matrix products leave the busy cores alone. Neither changes a result, as fewer threads would.
class ThreadSharing {
 public:
  /// Runs one step of training.
  void run(const std::function<void()>& step);

 private:
  int busy_cores_ = 0;
  /// Steps until the threads spin again, to find out whether the cores are still busy.
  int steps_left_ = 0;
  /// What that count began with. It grows while they are.
  int interval_ = 0;
};

}  // namespace espalier

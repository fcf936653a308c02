#include "training/thread_sharing.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <filesystem>
#include <fstream>

#include "layers/batched.h"

/// Milliseconds for which LLVM's or Intel's OpenMP spins. Null with GNU's, which spins briefly.
extern "C" [[gnu::weak]] void kmp_set_blocktime(int milliseconds);

namespace espalier {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int usual_spin_milliseconds = 200;
constexpr int longest_interval = 256;
/// So much of a core is lost on an idle machine too.
constexpr double usual_loss = 0.2;

/// How long the threads of this process have been ready to run, but had no core.
std::chrono::duration<double> time_queued() {
  std::chrono::nanoseconds sum{};
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
    std::int64_t running = 0;
    std::int64_t queued = 0;
    std::ifstream(thread.path() / "schedstat") >> running >> queued;
    sum += std::chrono::nanoseconds(queued);
  }
  return sum;
}

void give_way_on(int busy_cores) {
  cpu::leave_cores_alone(busy_cores);
  if (kmp_set_blocktime != nullptr) {
    kmp_set_blocktime(busy_cores > 0 ? 0 : usual_spin_milliseconds);
  }
}

}  // namespace

void ThreadSharing::run(const std::function<void()>& step) {
  if (steps_left_ > 0) {
    --steps_left_;
    give_way_on(busy_cores_);
    step();
    give_way_on(0);
    return;
  }
  const auto queued = time_queued();
  const auto began = Clock::now();
  step();
  const double cores_lost = (time_queued() - queued) / (Clock::now() - began);
  busy_cores_ = static_cast<int>(std::ceil(cores_lost - usual_loss));
  interval_ = busy_cores_ > 0 ? std::clamp(4 * interval_, 4, longest_interval) : 0;
  steps_left_ = interval_;
}

}  // namespace espalier

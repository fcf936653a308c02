#pragma once

#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#endif

namespace espalier {

/// oneTBB orders its tasks inside its own library, where ThreadSanitizer cannot see. So one of
/// these spans each task, and each call that starts tasks and waits for them. Races between tasks
/// that overlap are still reported. In other builds it does nothing.
class TaskScope {
 public:
  TaskScope() { synchronize(); }
  ~TaskScope() { synchronize(); }
  TaskScope(const TaskScope&) = delete;
  TaskScope& operator=(const TaskScope&) = delete;

 private:
  static void synchronize() {
#ifdef __SANITIZE_THREAD__
    static char scheduler;
    __tsan_acquire(&scheduler);
    __tsan_release(&scheduler);
#endif
  }
};

}  // namespace espalier

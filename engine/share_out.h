#pragma once

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <cstddef>

#include "engine/task_scope.h"

namespace espalier {

/// Calls `work` with each number below `count`, on the threads of the caller's arena. A failure
/// elsewhere in the arena cancels none of the calls, which would leave their results looking blank.
template <typename Work>
void share_out(std::size_t count, const Work& work) {
  tbb::task_group_context own(tbb::task_group_context::isolated);
  const auto task = [&](std::size_t number) {
    const TaskScope scope;
    work(number);
  };
  tbb::this_task_arena::isolate([&] {
    const TaskScope scope;
    tbb::parallel_for(std::size_t{0}, count, task, tbb::simple_partitioner(), own);
  });
}

}  // namespace espalier

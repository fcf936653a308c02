// Each thread of a block is a real thread, for ThreadSanitizer. Nothing orders one block after
// another, so it also sees blocks that touch the same memory.

#include <deque>
#include <thread>
#include <vector>

#include "cuda/host_block.h"
#include "cuda/host_run.h"

namespace espalier::test {

void run_on_host(const AnyKernel& kernel) {
  std::deque<BlockMemory> blocks;
  std::vector<std::jthread> threads;
  for (int index = 0; index < kernel.blocks(); ++index) {
    BlockMemory& memory = blocks.emplace_back(index);
    for (int thread = 0; thread < cuda::block_size; ++thread) {
      threads.emplace_back([&kernel, &memory, thread] {
        HostBlock block(memory, thread, [](bool /*progressed*/) { std::this_thread::yield(); });
        kernel.visit([&](const auto& any) { any.run(block); });
      });
    }
  }
}

}  // namespace espalier::test

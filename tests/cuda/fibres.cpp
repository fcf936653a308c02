// Each thread of a block is a fibre that runs until it must wait. They take turns in a shuffled
// order, so a missing barrier gives a wrong result, and one that some never reach gives an error.

#include <algorithm>
#include <boost/context/fiber.hpp>
#include <boost/context/pooled_fixedsize_stack.hpp>
#include <random>
#include <stdexcept>
#include <vector>

#include "cuda/host_block.h"
#include "cuda/host_run.h"

namespace espalier::test {
namespace {

using Fibre = boost::context::fiber;

void run_block(const AnyKernel& kernel, int index) {
  thread_local boost::context::pooled_fixedsize_stack stacks(64 * 1024);
  thread_local std::minstd_rand random(1);  // NOLINT(bugprone-random-generator-seed): repeatable

  BlockMemory memory(index);
  bool progressed = true;
  std::vector<Fibre> fibres;
  fibres.reserve(cuda::block_size);
  for (int thread = 0; thread < cuda::block_size; ++thread) {
    fibres.emplace_back(std::allocator_arg, stacks, [&, thread](Fibre&& scheduler) {
      HostBlock block(memory, thread, [&](bool moved) {
        progressed |= moved;
        scheduler = std::move(scheduler).resume();
      });
      kernel.visit([&](const auto& any) { any.run(block); });
      progressed = true;
      return std::move(scheduler);
    });
  }

  for (int round = 0; !fibres.empty(); ++round) {
    if (!std::exchange(progressed, false)) {
      throw std::logic_error("threads wait at a barrier or a shuffle that others never reach");
    }
    if (round % 8 == 0) {
      std::ranges::shuffle(fibres, random);
    }
    for (Fibre& fibre : fibres) {
      fibre = std::move(fibre).resume();
    }
    std::erase_if(fibres, [](const Fibre& fibre) { return !fibre; });
  }
}

}  // namespace

void run_on_host(const AnyKernel& kernel) {
  for (int index = 0; index < kernel.blocks(); ++index) {
    run_block(kernel, index);
  }
}

}  // namespace espalier::test

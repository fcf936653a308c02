#pragma once

#include <c10/core/Allocator.h>
#include <mutex>
#include <vector>

// The mock device's memory: pages that the host cannot touch unless it has opened them.
namespace espalier::test {

c10::Allocator& mock_allocator();

/// While it lives, its thread alone uses the device, and can touch what it has opened.
class MockAccess {
 public:
  MockAccess();
  ~MockAccess();

  /// Opens the allocation that holds `address`, or ends there. Throws if there is none.
  void open(const void* address);

 private:
  std::unique_lock<std::recursive_mutex> lock_;
  std::vector<std::pair<void*, std::size_t>> opened_;
};

}  // namespace espalier::test

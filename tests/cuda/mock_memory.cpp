#include "cuda/mock_memory.h"

#include <sys/mman.h>
#include <algorithm>
#include <cstring>
#include <map>

#include "cuda/mock_device.h"

namespace espalier::test {
namespace {

std::recursive_mutex device_mutex;
/// The bytes that are mapped at each address. That is one more than was asked for, so that an empty
/// table at the end still lies within.
std::map<const void*, std::size_t> mappings;

void release(void* address) {
  const std::scoped_lock lock(device_mutex);
  const std::size_t bytes = mappings.extract(address).mapped();
  mock_meters().in_use -= bytes;
  munmap(address, bytes);
}

struct MockAllocator final : c10::Allocator {
  c10::DataPtr allocate(std::size_t wanted) override {
    const std::scoped_lock lock(device_mutex);
    const std::size_t bytes = wanted + 1;
    MockMeters& meters = mock_meters();
    if (meters.in_use + bytes > meters.capacity) {
      ++meters.refusals;
      C10_THROW_ERROR(OutOfMemoryError, "the mock device is full");
    }
    meters.in_use += bytes;
    meters.peak = std::max(meters.peak, meters.in_use);

    void* address = mmap(nullptr, bytes, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    std::memset(address, 0xFF, bytes);  // NaN, or -1, until it is written.
    mprotect(address, bytes, PROT_NONE);
    mappings[address] = bytes;
    return {address, address, release, c10::Device(c10::kPrivateUse1, 0)};
  }

  void copy_data(void* /*to*/, const void* /*from*/, std::size_t /*count*/) const override {
    TORCH_CHECK(false, "the mock device has no copy-on-write");
  }
};

}  // namespace

MockMeters& mock_meters() {
  static MockMeters meters;
  return meters;
}

c10::Allocator& mock_allocator() {
  static MockAllocator allocator;
  return allocator;
}

MockAccess::MockAccess() : lock_(device_mutex) {}

MockAccess::~MockAccess() {
  for (const auto& [address, bytes] : opened_) {
    mprotect(address, bytes, PROT_NONE);
  }
}

void MockAccess::open(const void* address) {
  const auto after = mappings.upper_bound(address);
  TORCH_CHECK(after != mappings.begin(), "an address is not on the device");
  const auto [start, bytes] = *std::prev(after);
  TORCH_CHECK(address < static_cast<const char*>(start) + bytes, "an address is not on the device");
  mprotect(const_cast<void*>(start), bytes, PROT_READ | PROT_WRITE);
  opened_.emplace_back(const_cast<void*>(start), bytes);
}

}  // namespace espalier::test

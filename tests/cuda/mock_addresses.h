#pragma once

#include "cuda/host_run.h"
#include "cuda/mock_memory.h"

namespace espalier::test {

/// Opens all the memory that `kernel` is given. Throws if any of it is not on the mock device.
void open_addresses(const AnyKernel& kernel, MockAccess& access);

}  // namespace espalier::test

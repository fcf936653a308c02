#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "decoder/cuda/device_memory.h"
#include "decoder/search.h"

namespace espalier::cuda {

/// Every table that a batch's masks refer to, packed for one copy to a device.
class PackedTables {
 public:
  explicit PackedTables(std::span<const Masks> masks);

  /// Over the host's tables.
  std::span<const Masks> masks() const { return masks_; }

  /// Returns the masks, over the tables on the device.
  const Masks* send(DeviceMemory& memory) const;

 private:
  std::vector<Masks> masks_;
  std::vector<std::byte> bytes_;
  /// Of each table of each of the masks in turn.
  std::vector<std::size_t> offsets_;
};

}  // namespace espalier::cuda

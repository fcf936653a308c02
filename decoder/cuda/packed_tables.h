#pragma once

#include <cstddef>
#include <span>
#include <unordered_map>
#include <vector>

#include "decoder/search.h"

namespace espalier::cuda {

/// Every table that a batch's masks refer to, once each, packed for one copy to a device.
class PackedTables {
 public:
  explicit PackedTables(std::span<const Masks> masks);

  std::span<const std::byte> bytes() const { return bytes_; }

  /// The masks, over a copy of `bytes` at `address`.
  std::vector<Masks> masks_at(const std::byte* address) const;

 private:
  std::vector<Masks> masks_;
  std::vector<std::byte> bytes_;
  std::unordered_map<const void*, std::size_t> offsets_;
};

}  // namespace espalier::cuda

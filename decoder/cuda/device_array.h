#pragma once

#include <torch/types.h>
#include <span>
#include <type_traits>
#include <vector>

#include "espalier/layers.h"

namespace espalier::cuda {

/// Plain structs in a device's memory. libtorch allocates and copies them, as rows of bytes.
template <typename T>
class DeviceArray {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  /// Uninitialised.
  DeviceArray(std::int64_t size, torch::Device device)
      : bytes_(torch::empty({size, sizeof(T)}, torch::dtype(torch::kByte).device(device))) {}

  DeviceArray(std::span<const T> values, torch::Device device)
      : bytes_(device.is_cpu() ? bytes_of(values).clone()
                               : layers::send(bytes_of(values), device)) {}

  /// An address on the device.
  T* data() const { return static_cast<T*>(bytes_.data_ptr()); }

  const torch::Tensor& tensor() const { return bytes_; }

  /// It waits for the device.
  std::vector<T> read() const {
    std::vector<T> values(bytes_.size(0));
    bytes_of(values).copy_(bytes_);
    return values;
  }

 private:
  static torch::Tensor bytes_of(std::span<const T> values) {
    return torch::from_blob(const_cast<T*>(values.data()), {std::ssize(values), sizeof(T)},
                            torch::kByte);
  }

  torch::Tensor bytes_;
};

}  // namespace espalier::cuda

#pragma once

#include <torch/types.h>
#include <span>
#include <type_traits>
#include <vector>

namespace espalier::cuda {

/// Plain structs in a device's memory. libtorch allocates and copies them, as rows of bytes.
template <typename T>
class DeviceArray {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  /// Uninitialised.
  DeviceArray(std::int64_t size, torch::Device device)
      : bytes_(torch::empty({size, sizeof(T)}, torch::dtype(torch::kByte).device(device))) {}

  /// An address on the device.
  T* data() const { return static_cast<T*>(bytes_.data_ptr()); }

  /// [size, sizeof(T) / 4], over the same memory.
  torch::Tensor as_integers() const { return bytes_.view(torch::kInt); }

  void fill(const T& value) { bytes_.copy_(bytes_of({&value, 1}).to(bytes_.device())); }

  /// Overwrites the first elements.
  void write(std::span<const T> values) {
    bytes_.slice(0, 0, std::ssize(values)).copy_(bytes_of(values));
  }

  std::vector<T> read(std::int64_t count) const {
    std::vector<T> values(count);
    bytes_of(values).copy_(bytes_.slice(0, 0, count));
    return values;
  }

  /// Keeps the elements, at another address.
  void double_size() { bytes_ = torch::cat({bytes_, torch::empty_like(bytes_)}); }

 private:
  static torch::Tensor bytes_of(std::span<const T> values) {
    return torch::from_blob(const_cast<T*>(values.data()), {std::ssize(values), sizeof(T)},
                            torch::kByte);
  }

  torch::Tensor bytes_;
};

}  // namespace espalier::cuda

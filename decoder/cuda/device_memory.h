#pragma once

#include <functional>
#include <string>

#include "decoder/cuda/device_array.h"
#include "layers/cuda/row_layers.h"

namespace espalier::cuda {

/// Gives kernels their views of tensors, which stay on a device for as long as it lives.
class DeviceMemory {
 public:
  /// With `bf16`, the weights of linear layers are rounded.
  explicit DeviceMemory(torch::Device device, bool bf16 = false) : device_(device), bf16_(bf16) {}

  /// A row for each vector along the last dimension.
  Rows rows(const torch::Tensor& tensor);
  const float* numbers(const torch::Tensor& tensor) { return rows(tensor).first; }

  /// Uninitialised.
  Rows scratch(std::int64_t count, std::int64_t columns);
  template <typename T>
  T* scratch(std::int64_t count) {
    return hold(DeviceArray<T>(count, device_));
  }

  template <typename Values>
  const auto* send(const Values& values) {
    return hold(DeviceArray<std::ranges::range_value_t<Values>>(values, device_));
  }

  NormView norm(const torch::Tensor& weight, const torch::Tensor& bias, double epsilon);

  /// Its outputs are those of each of `parts` in turn.
  struct LinearPart {
    torch::Tensor weight;
    torch::Tensor bias;
    double scale = 1;
  };
  LinearView linear(const std::vector<LinearPart>& parts);
  LinearView linear(const layers::Linear& layer) { return linear({{layer->weight, layer->bias}}); }

  /// To the scaled queries of `attention`, and with `keys_values` to those too.
  LinearView queries(const layers::Attention& attention, bool keys_values);

  /// `part` takes the name of each linear layer of a `layers::BiLstm`.
  BiLstmView bilstm(const std::function<LinearPart(const std::string&)>& part);

 private:
  template <typename T>
  T* hold(const DeviceArray<T>& array) {
    held_.push_back(array.tensor());
    return array.data();
  }

  torch::Device device_;
  bool bf16_;
  std::vector<torch::Tensor> held_;
};

}  // namespace espalier::cuda

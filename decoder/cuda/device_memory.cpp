#include "decoder/cuda/device_memory.h"

#include <cmath>

namespace espalier::cuda {

Rows DeviceMemory::rows(const torch::Tensor& tensor) {
  held_.push_back(tensor.detach().to(torch::kFloat).contiguous().to(device_));
  return {held_.back().data_ptr<float>(), tensor.size(-1)};
}

Rows DeviceMemory::scratch(std::int64_t count, std::int64_t columns) {
  const std::int64_t stride = (columns + 3) / 4 * 4;
  return {scratch<float>(count * stride), stride};
}

NormView DeviceMemory::norm(const torch::Tensor& weight, const torch::Tensor& bias,
                            double epsilon) {
  return {numbers(weight), numbers(bias), static_cast<int>(weight.size(0)),
          static_cast<float>(epsilon)};
}

LinearView DeviceMemory::linear(const std::vector<LinearPart>& parts) {
  std::vector<torch::Tensor> weights;
  std::vector<torch::Tensor> biases;
  for (const auto& [weight, bias, scale] : parts) {
    weights.push_back(weight.detach().to(torch::kFloat) * scale);
    biases.push_back(bias.detach().to(torch::kFloat) * scale);
  }
  const auto all = torch::cat(weights);
  const auto lacking = [&](int dimension) {
    return (tile_side - (all.size(dimension) % tile_side)) % tile_side;
  };
  const auto padded = torch::constant_pad_nd(all, {0, lacking(1), 0, lacking(0)});
  held_.push_back(padded.to(bf16_ ? torch::kBFloat16 : torch::kFloat).contiguous().to(device_));
  const void* const weight = held_.back().data_ptr();
  return {weight, numbers(torch::cat(biases)), static_cast<int>(all.size(1)),
          static_cast<int>(all.size(0)), bf16_};
}

LinearView DeviceMemory::queries(const layers::Attention& attention, bool keys_values) {
  const layers::Linear& query = attention->query;
  const std::int64_t head_width = query->weight.size(0) / attention->heads;
  std::vector<LinearPart> parts = {
      {query->weight, query->bias, 1 / std::sqrt(static_cast<double>(head_width))}};
  if (keys_values) {
    parts.push_back({attention->key_value->weight, attention->key_value->bias});
  }
  return linear(parts);
}

BiLstmView DeviceMemory::bilstm(const std::function<LinearPart(const std::string&)>& part) {
  BiLstmView lstm;
  std::vector<LinearPart> inputs;
  for (const std::string direction : {"forwards", "backwards"}) {
    // The first step has no recurrent product, and still needs that bias.
    const LinearPart input = part(direction + "_input");
    const LinearPart recurrent = part(direction + "_recurrent");
    lstm.recurrent[inputs.size()] = linear({{recurrent.weight, torch::zeros_like(recurrent.bias)}});
    inputs.push_back({input.weight, input.bias.to(torch::kFloat) + recurrent.bias});
  }
  lstm.input = linear(inputs);
  lstm.units = lstm.recurrent[0].inputs;
  return lstm;
}

}  // namespace espalier::cuda

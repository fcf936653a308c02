#pragma once

#include <torch/nn.h>
#include <algorithm>
#include <concepts>
#include <cstdint>
#include <memory>
#include <vector>

#include "espalier/error.h"
#include "espalier/precision.h"

namespace espalier::cpu {
class PackedLinear;
class PackedMemory;
}  // namespace espalier::cpu

/// Layers for encoders. They are ordinary libtorch modules until `tune` is called, and from then on
/// they run on the tuned CPU kernels alone, which give an utterance the same bits in any batch.
///
/// Shapes name B utterances, n and m positions, H heads and a width d.
namespace espalier::layers {

/// Moves every layer within `module` to the tuned kernels. It must not be trained afterwards.
ESPALIER_API void tune(torch::nn::Module& module, Precision precision = Precision::fp32);

/// `torch::matmul`, plus `bias` [m] if `b` is [k, m]. For floats on the CPU it runs on Espalier's
/// kernels, and then has a first derivative only.
ESPALIER_API torch::Tensor matmul(const torch::Tensor& a, const torch::Tensor& b,
                                  const torch::Tensor& bias = {});

/// `torch::dropout`, from the same generator. For floats on the CPU it is several times faster.
ESPALIER_API torch::Tensor dropout(const torch::Tensor& x, double share, bool training);

/// `x` on `device`. Unlike `x.to(device)`, it does not wait for a GPU, so if `x` is in pinned
/// memory it must not be changed afterwards.
inline torch::Tensor send(const torch::Tensor& x, torch::Device device) {
  const bool goes_up = x.is_cpu() && !device.is_cpu();
  return (goes_up && device.is_cuda() ? x.contiguous().pin_memory() : x)
      .to(device, /*non_blocking=*/goes_up);
}

/// The same for whole `numbers`, as longs.
template <std::integral Number>
torch::Tensor send(const std::vector<Number>& numbers, torch::Device device) {
  const auto longs = torch::empty({std::ssize(numbers)}, torch::kLong);
  std::ranges::copy(numbers, longs.template data_ptr<std::int64_t>());
  return send(longs, device);
}

/// What a linear layer can do to its output on the way, in this order.
struct Finish {
  double scale = 1;
  bool relu = false;
};

class ESPALIER_API LinearImpl : public torch::nn::Module {
 public:
  LinearImpl(std::int64_t inputs, std::int64_t outputs);

  /// [..., inputs] to [..., outputs]
  torch::Tensor forward(const torch::Tensor& x, const Finish& finish = {}) const;

  /// Null until the layer is tuned.
  const cpu::PackedLinear* packed() const { return packed_.get(); }

  torch::Tensor weight;
  torch::Tensor bias;

 private:
  friend void tune(torch::nn::Module& module, Precision precision);

  std::shared_ptr<const cpu::PackedLinear> packed_;
};
TORCH_MODULE(Linear);

/// Layer normalisation over the last dimension.
class ESPALIER_API NormImpl : public torch::nn::Module {
 public:
  explicit NormImpl(std::int64_t width, double epsilon = 1e-5);

  /// Of `x`, or of `x + update`.
  torch::Tensor forward(const torch::Tensor& x, const torch::Tensor& update = {}) const;

  double epsilon() const { return epsilon_; }

  torch::Tensor weight;
  torch::Tensor bias;

 private:
  friend void tune(torch::nn::Module& module, Precision precision);

  double epsilon_;
  bool tuned_ = false;
};
TORCH_MODULE(Norm);

class ESPALIER_API BiLstmImpl : public torch::nn::Module {
 public:
  /// Each direction gives half of `outputs`.
  BiLstmImpl(std::int64_t inputs, std::int64_t outputs);

  /// [B, n, inputs] to [B, n, outputs], forward states first. `lengths` is [B]. Padding affects no
  /// other position.
  torch::Tensor forward(const torch::Tensor& x, const torch::Tensor& lengths) const;

  /// [B, outputs]: each direction's last state, out of what `forward` gave.
  static torch::Tensor final_states(const torch::Tensor& states, const torch::Tensor& lengths);

 private:
  struct Direction {
    Linear input = nullptr;
    Linear recurrent = nullptr;
  };

  Direction forwards_;
  Direction backwards_;
};
TORCH_MODULE(BiLstm);

/// A sequence made ready to be attended to. With a first dimension of 1, a whole batch shares it.
struct AttentionMemory {
  torch::Tensor keys;     ///< [B, H, d / H, m]
  torch::Tensor values;   ///< [B, H, m, d / H]
  torch::Tensor lengths;  ///< [B], or undefined when nothing is padding.
  std::shared_ptr<const cpu::PackedMemory> packed = nullptr;
};

/// What is known of each pair of a query and a key. Any member may be undefined.
struct PairTerms {
  /// Added to the scores, and broadcast to [B, H, n, m]. Minus infinity cuts an edge.
  torch::Tensor bias;
  /// [n, m] rows of `relation_vectors`.
  torch::Tensor relations;
  /// [R, d / H]. A pair's vector is added to its key and to its value (Shaw et al. 2018).
  torch::Tensor relation_vectors;
};

/// A directed graph of E edges. Every node needs at least one that leads into it.
struct Edges {
  /// [E] nodes. A target attends to its sources.
  torch::Tensor sources;
  torch::Tensor targets;
  /// As in PairTerms, for each edge. Both may be undefined.
  torch::Tensor relations;
  torch::Tensor relation_vectors;
};

/// How the N rows of B sequences, laid end to end, are padded to a length of m.
struct Padding {
  /// [B, m]: the row at each place. Past a sequence's end it may be any.
  torch::Tensor rows;
  /// [N]: each row's place among those B m.
  torch::Tensor places;
  /// [B]
  torch::Tensor lengths;
};

/// Multi-head attention.
class ESPALIER_API AttentionImpl : public torch::nn::Module {
 public:
  /// Throws Error unless `head_count` divides `width`.
  AttentionImpl(std::int64_t width, std::int64_t head_count);

  /// `sequence` is [B, m, d].
  AttentionMemory project_keys_values(const torch::Tensor& sequence,
                                      const torch::Tensor& lengths = {}) const;

  /// For a `sequence` [m, d] that every utterance will attend to. Once the layer is tuned, this is
  /// slower to make and faster to attend to.
  AttentionMemory project_shared_keys_values(const torch::Tensor& sequence) const;

  /// [B, n, d] to [B, n, d]
  torch::Tensor forward(const torch::Tensor& x, const AttentionMemory& memory,
                        const PairTerms& terms = {}) const;

  /// Self-attention within each of the sequences that `x` [N, d] holds end to end. No padding goes
  /// through the linear layers.
  torch::Tensor within_sequences(const torch::Tensor& x, const Padding& padding) const;

  /// Self-attention within `x` [B, n, d] in which a node sees only the sources of its edges. Time
  /// and memory are linear in their number.
  torch::Tensor along_edges(const torch::Tensor& x, const Edges& edges) const;

  const std::int64_t heads;
  Linear query = nullptr;
  /// Keys, then values.
  Linear key_value = nullptr;
  Linear output = nullptr;
};
TORCH_MODULE(Attention);

}  // namespace espalier::layers

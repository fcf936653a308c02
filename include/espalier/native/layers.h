#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "espalier/native/tensor.h"
#include "espalier/native/weights.h"

namespace espalier::cpu {
class PackedLinear;
class PackedMemory;
}  // namespace espalier::cpu

// Each layer reads the weights that its namesake in espalier/layers.h trained, and keeps its own
// copy. Threads may share a layer, and it gives a text the same bits in any batch. Shapes name N
// rows, H heads and a width d.
namespace espalier::native {

/// A table of vectors, which stays in 16 bits if it is stored so.
class ESPALIER_API Embedding {
 public:
  /// Reads the tensor `name`, which for a `torch::nn::Embedding` is its "weight".
  Embedding(const Weights& weights, int rows, int width, const std::string& name = "weight");

  /// A row for each run of `bag_size` ids: the sum of their vectors.
  Tensor operator()(std::span<const int> ids, int bag_size = 1) const;

 private:
  int rows_;
  int width_;
  /// One of these is empty.
  std::string_view halves_;
  Tensor floats_;
  std::shared_ptr<const void> owner_of_halves_;
};

/// What a linear layer can do to its output on the way, in this order.
struct Finish {
  float scale = 1;
  bool relu = false;
};

class ESPALIER_API Linear {
 public:
  Linear(const Weights& weights, int inputs, int outputs);

  /// With no bias. `weight` is [outputs, inputs], such as vectors that were computed at load.
  Linear(ConstMatrix weight, Precision precision);

  /// [N, inputs] to [N, outputs]
  Tensor operator()(ConstMatrix x, const Finish& finish = {}) const;

  const cpu::PackedLinear& packed() const { return *packed_; }

 private:
  std::shared_ptr<const cpu::PackedLinear> packed_;
};

/// Layer normalisation of each row. It also reads a `torch::nn::LayerNorm`.
class ESPALIER_API Norm {
 public:
  Norm(const Weights& weights, int width, float epsilon = 1e-5F);

  /// With no learnt gain or bias.
  explicit Norm(int width);

  /// Of `x`, or of `x + update`.
  Tensor operator()(ConstMatrix x, ConstMatrix update = {}) const;

  /// The same, written to `out`.
  void apply(ConstMatrix x, ConstMatrix update, Matrix out) const;

 private:
  Tensor gain_;
  Tensor bias_;
  float epsilon_ = 1e-5F;
};

class ESPALIER_API BiLstm {
 public:
  /// Each direction gives half of `outputs`.
  BiLstm(const Weights& weights, int inputs, int outputs);

  /// [N, inputs] to [N, outputs], forward states first.
  Tensor operator()(ConstMatrix x, Segments texts) const;

  /// A row for each text: each direction's last state, out of all `states`. No text may be empty.
  static Tensor final_states(ConstMatrix states, Segments texts);

 private:
  struct Direction {
    Direction(const Weights& weights, const std::string& name, int inputs, int outputs);

    Linear input;
    Linear recurrent;
  };

  Direction forwards_;
  Direction backwards_;
};

/// Sequences that are ready to be attended to. If there is only one, all texts attend to it.
struct KeysValues {
  std::vector<Segment> texts;
  /// [N, d]. The room of a text's n rows holds its keys transposed, as [d, n].
  Tensor keys;
  /// [N, 2 d]: each row's key, and then its value.
  Tensor projected;
  std::shared_ptr<const cpu::PackedMemory> packed = nullptr;
};

/// A vector for each pair of a query and a key, which is added to the key and to the value
/// (Shaw et al. 2018).
struct Relations {
  /// [R, d / H], or empty if there are no relations.
  ConstMatrix vectors;
  /// A row of `vectors` for each query and key of a text. A shorter text uses the top left corner.
  MatrixView<const std::int64_t> ids;
};

/// A directed graph, as the edges that lead into each node.
struct Edges {
  /// For each node, its run of `sources` and `relations`. Every node needs at least one edge.
  std::vector<Segment> into;
  std::vector<int> sources;
  std::vector<int> relations;
};

/// Multi-head attention.
class ESPALIER_API Attention {
 public:
  /// Throws Error unless `head_count` divides `width`.
  Attention(const Weights& weights, int width, int head_count);

  /// `x` is [N, d].
  KeysValues project_keys_values(ConstMatrix x, Segments texts) const;

  /// For one sequence that every text will attend to. It is slower to make and faster to attend to.
  KeysValues project_shared_keys_values(ConstMatrix x) const;

  /// [N, d] to [N, d]. Each of `texts` attends to its own sequence of `memory`.
  Tensor operator()(ConstMatrix x, Segments texts, const KeysValues& memory,
                    const Relations& relations = {}) const;

  /// Self-attention in which a node sees only the sources of its edges, in time linear in their
  /// number. `x` has the rows of one or more copies of the graph. `relation_vectors` may be empty.
  Tensor along_edges(ConstMatrix x, const Edges& edges, ConstMatrix relation_vectors = {}) const;

  int heads;
  Linear query;
  /// Keys, then values.
  Linear key_value;
  Linear output;

 private:
  Tensor scaled_queries(ConstMatrix x) const;
};

}  // namespace espalier::native

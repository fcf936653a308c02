#include "espalier/native/layers.h"

#include <fmt/format.h>
#include <algorithm>

#include "espalier/error.h"
#include "kernels/lstm.h"
#include "kernels/native/shapes.h"
#include "kernels/packed_linear.h"
#include "kernels/rows.h"

namespace espalier::native {

Embedding::Embedding(const Weights& weights, int rows, int width, const std::string& name)
    : rows_(rows), width_(width) {
  const WeightView stored = weights.view(name, {rows, width});
  if (!stored.half) {
    floats_ = weights.read(name, {rows, width});
  } else if (stored.owner) {
    halves_ = stored.bytes;
    owner_of_halves_ = stored.owner;
  } else {
    const auto copy = std::make_shared<const std::string>(stored.bytes);
    halves_ = *copy;
    owner_of_halves_ = copy;
  }
}

Tensor Embedding::operator()(std::span<const int> ids, int bag_size) const {
  if (bag_size < 1 || ids.size() % bag_size != 0) {
    throw Error(fmt::format("{} ids do not make bags of {}", ids.size(), bag_size));
  }
  for (const int id : ids) {
    check_index("id", id, rows_);
  }
  if (!halves_.empty()) {
    Tensor sums(static_cast<int>(ids.size() / bag_size), width_);
    cpu::sum_bags(halves_.data(), ids, sums);
    return sums;
  }
  Tensor sums = Tensor::zeros(static_cast<int>(ids.size() / bag_size), width_);
  for (int index = 0; const int id : ids) {
    const std::span<float> sum = sums[index++ / bag_size];
    cpu::add(sum, floats_[id], sum);
  }
  return sums;
}

Linear::Linear(const Weights& weights, int inputs, int outputs) {
  const Tensor weight = weights.read("weight", {outputs, inputs});
  const Tensor bias = weights.read("bias", {outputs});
  packed_ = std::make_shared<cpu::PackedLinear>(weight, bias[0], weights.precision());
}

Linear::Linear(ConstMatrix weight, Precision precision)
    : packed_(std::make_shared<cpu::PackedLinear>(weight, std::span<const float>(), precision)) {}

Tensor Linear::operator()(ConstMatrix x, const Finish& finish) const {
  check_shape("a linear layer's input", x, x.rows, packed_->inputs());
  Tensor out(x.rows, packed_->outputs());
  packed_->apply(x, out, {.scale = finish.scale, .relu = finish.relu});
  return out;
}

Norm::Norm(const Weights& weights, int width, float epsilon)
    : gain_(weights.read("weight", {width})),
      bias_(weights.read("bias", {width})),
      epsilon_(epsilon) {}

Norm::Norm(int width) : gain_(1, width), bias_(Tensor::zeros(1, width)) {
  std::ranges::fill(gain_[0], 1.0F);
}

Tensor Norm::operator()(ConstMatrix x, ConstMatrix update) const {
  Tensor out(x.rows, x.columns);
  apply(x, update, out);
  return out;
}

void Norm::apply(ConstMatrix x, ConstMatrix update, Matrix out) const {
  check_shape("a norm's input", x, x.rows, gain_.columns);
  check_shape("a norm's output", out, x.rows, x.columns);
  if (update.rows > 0) {
    check_shape("a norm's update", update, x.rows, x.columns);
  }
  cpu::layer_norm(x, update, gain_.data, bias_.data, out, epsilon_);
}

BiLstm::Direction::Direction(const Weights& weights, const std::string& name, int inputs,
                             int outputs)
    : input(weights / (name + "_input"), inputs, 2 * outputs),
      recurrent(weights / (name + "_recurrent"), outputs / 2, 2 * outputs) {}

BiLstm::BiLstm(const Weights& weights, int inputs, int outputs)
    : forwards_(weights, "forwards", inputs, outputs),
      backwards_(weights, "backwards", inputs, outputs) {
  if (outputs % 2 != 0) {
    throw Error(fmt::format("a BiLSTM's width must be even, not {}", outputs));
  }
}

Tensor BiLstm::operator()(ConstMatrix x, Segments texts) const {
  check_shape("a BiLSTM's input", x, x.rows, forwards_.input.packed().inputs());
  check_segments(texts, x.rows);
  Tensor states(x.rows, 2 * forwards_.recurrent.packed().inputs());
  cpu::run_bilstm({forwards_.input.packed(), forwards_.recurrent.packed()},
                  {backwards_.input.packed(), backwards_.recurrent.packed()}, x, texts, states);
  return states;
}

Tensor BiLstm::final_states(ConstMatrix states, Segments texts) {
  std::vector<int> firsts;
  std::vector<int> lasts;
  for (const auto [first, count] : texts) {
    firsts.push_back(first);
    lasts.push_back(first + count - 1);
  }
  const int half = states.columns / 2;
  return concatenate({gather(states.column_block(0, half), lasts),
                      gather(states.column_block(half, half), firsts)});
}

}  // namespace espalier::native

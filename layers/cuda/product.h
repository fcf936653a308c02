#pragma once

#include "layers/cuda/block.h"

// A linear layer on many rows, by one block. Every address is on the device.
namespace espalier::cuda {

/// A matrix of floats, whose rows need not be adjacent.
struct Rows {
  float* first = nullptr;
  std::int64_t stride = 0;

  ESPALIER_DEVICE float* operator[](int row) const { return first + (row * stride); }
  ESPALIER_DEVICE Rows from(int row, int column = 0) const {
    return {(*this)[row] + column, stride};
  }
};

/// So many rows share one pass over a layer's weights.
inline constexpr int tile_rows = 64;
/// A warp's product has so many inputs and so many rows. It takes as many outputs at a time.
inline constexpr int tile_side = 16;

struct LinearView {
  /// [outputs, inputs], with zeros up to a multiple of `tile_side` each way.
  const void* weight = nullptr;
  const float* bias = nullptr;
  int inputs = 0;
  int outputs = 0;
  bool bf16 = false;
};

/// What becomes of a product.
enum class Finish { store, relu, add };

ESPALIER_DEVICE inline bool is_in_quads(const float* numbers, int count) {
  return reinterpret_cast<std::uintptr_t>(numbers) % sizeof(Quad) == 0 && count % 4 == 0;
}

/// The four from `first` on, of `count` numbers that zeros follow.
ESPALIER_DEVICE inline Quad quad_of(const float* numbers, int count, int first) {
  if (first < count && is_in_quads(numbers, count)) {
    return *reinterpret_cast<const Quad*>(numbers + first);
  }
  const auto at = [&](int place) { return place < count ? numbers[place] : 0.0F; };
  return {{at(first), at(first + 1), at(first + 2), at(first + 3)}};
}

ESPALIER_DEVICE inline float dot(const Quad& a, const Quad& b) {
  return (a.at[0] * b.at[0]) + (a.at[1] * b.at[1]) + (a.at[2] * b.at[2]) + (a.at[3] * b.at[3]);
}

ESPALIER_DEVICE inline float dot(const float* a, const float* b, int count) {
  float sum = 0;
  for (int at = 0; at < count; at += 4) {
    sum += dot(quad_of(a, count, at), quad_of(b, count, at));
  }
  return sum;
}

/// One warp's `tile_side` outputs for up to `tile_rows` rows. Each lane holds the sums that
/// `Block::multiply_add` gives it, whatever the precision.
template <typename Block>
class Strip {
 public:
  ESPALIER_DEVICE Strip(Block& block, const LinearView& layer, Rows x, int rows, int first_output)
      : block_(block),
        layer_(layer),
        x_(x),
        rows_(rows),
        first_output_(first_output),
        quads_((layer.inputs + tile_side - 1) / tile_side * (tile_side / 4)),
        group_(block.thread() % warp_size / 4),
        member_(block.thread() % 4) {}

  ESPALIER_DEVICE void sum_in_bf16() {
    for (int quad = member_; quad < quads_; quad += 4) {
      const auto left = weights<Bf16Quad>(group_, quad);
      const auto right = weights<Bf16Quad>(8 + group_, quad);
      for_each_tile(quad, [&](Quad* sums, const Quad& upper, const Quad& lower) {
        block_.multiply_add(sums[0], upper, lower, left);
        block_.multiply_add(sums[1], upper, lower, right);
      });
    }
  }

  ESPALIER_DEVICE void sum_in_fp32() {
    for (int quad = 0; group_ < rows_ && quad < quads_; ++quad) {
      Quad own[4];
      ESPALIER_UNROLL
      for (int at = 0; at < 4; ++at) {
        own[at] = weights<Quad>(output_of(at / 2, at % 2), quad);
      }
      for_each_tile(quad, [&](Quad* sums, const Quad& upper, const Quad& lower) {
        ESPALIER_UNROLL
        for (int at = 0; at < 4; ++at) {
          sums[at / 2].at[at % 2] += dot(upper, own[at]);
          sums[at / 2].at[2 + (at % 2)] += dot(lower, own[at]);
        }
      });
    }
  }

  ESPALIER_DEVICE void write(Rows out, Finish finish) const {
    ESPALIER_UNROLL
    for (int tile = 0; tile < tiles; ++tile) {
      ESPALIER_UNROLL
      for (int at = 0; at < 8; ++at) {
        const int row = (tile * tile_side) + group_ + (at % 4 / 2 * 8);
        const int output = first_output_ + output_of(at / 4, at % 2);
        if (row < rows_ && output < layer_.outputs) {
          const float sum = sums_[tile][at / 4].at[at % 4] + layer_.bias[output];
          const float kept = finish == Finish::relu && sum < 0 ? 0 : sum;
          out[row][output] = finish == Finish::add ? out[row][output] + kept : kept;
        }
      }
    }
  }

 private:
  static constexpr int tiles = tile_rows / tile_side;

  ESPALIER_DEVICE int output_of(int half, int place) const {
    return (8 * half) + (2 * member_) + place;
  }

  template <typename Four>
  ESPALIER_DEVICE Four weights(int output, int quad) const {
    return block_.load(static_cast<const Four*>(layer_.weight) +
                       (std::int64_t{first_output_ + output} * quads_) + quad);
  }

  /// Gives `add` the sums of each tile that has a row, and a quad of each of the lane's two rows.
  template <typename Add>
  ESPALIER_DEVICE void for_each_tile(int quad, const Add& add) {
    const auto inputs = [&](int row) {
      return row < rows_ ? quad_of(x_[row], layer_.inputs, 4 * quad) : Quad{};
    };
    ESPALIER_UNROLL
    for (int tile = 0; tile < tiles; ++tile) {
      if (const int first = tile * tile_side; first < rows_) {
        add(sums_[tile], inputs(first + group_), inputs(first + group_ + 8));
      }
    }
  }

  Block& block_;
  LinearView layer_;
  Rows x_;
  int rows_;
  int first_output_;
  int quads_;
  int group_;
  int member_;
  Quad sums_[tiles][2] = {};
};

/// From so many `rows` of `x` to those of `out`, which must not overlap them.
template <typename Block>
ESPALIER_DEVICE ESPALIER_NOT_INLINED void multiply(Block& block, const LinearView& layer, Rows x,
                                                   int rows, Rows out,
                                                   Finish finish = Finish::store) {
  const int strips = (layer.outputs + tile_side - 1) / tile_side;
  const int passes = (rows + tile_rows - 1) / tile_rows;
  share_among_warps(block, passes * strips, [&](int at, int /*lane*/) {
    const int first = at / strips * tile_rows;
    Strip strip(block, layer, x.from(first), rows - first, at % strips * tile_side);
    if (layer.bf16) {
      strip.sum_in_bf16();
    } else {
      strip.sum_in_fp32();
    }
    strip.write(out.from(first), finish);
  });
}

/// A linear layer by itself, with a block for each tile.
struct ProductKernel {
  LinearView layer;
  Rows x;
  int rows = 0;
  Rows out;

  int blocks() const { return (rows + tile_rows - 1) / tile_rows; }

  template <typename Block>
  ESPALIER_DEVICE void run(Block& block) const {
    const int first = block.index() * tile_rows;
    multiply(block, layer, x.from(first), clamped(rows - first, 0, tile_rows), out.from(first));
  }
};

}  // namespace espalier::cuda

#include "kernels/packed_linear.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "kernels/instruction_sets.h"

namespace espalier::cpu {
namespace {

void put(std::span<float> words, std::size_t index, auto number) {
  std::memcpy(&std::as_writable_bytes(words)[index * sizeof number], &number, sizeof number);
}

/// The least scale at which no 16-bit sum of a run can overflow. Such a sum takes two weights of
/// each word, each times at most 127, so the levels of one sign may come to 258. Rounding may
/// add 8.
float scale_for_runs(std::span<const float> weights) {
  constexpr std::size_t run = std::size_t{4} * Panels::run_words;
  float largest = 0;
  for (std::size_t first = 0; first < weights.size(); first += run) {
    std::array<float, 4> sums = {};
    for (std::size_t at = first; at < std::min(first + run, weights.size()); ++at) {
      sums[(at & 2) + (std::signbit(weights[at]) ? 1 : 0)] += std::abs(weights[at]);
    }
    largest = std::max(largest, std::ranges::max(sums));
  }
  return largest / 250;
}

/// The scale that brings `levels` closest to `weights`, by least squares.
float best_scale(std::span<const float> weights, std::span<const std::byte> levels) {
  float products = 0;
  int squares = 0;
  for (auto next = levels.begin(); const float weight : weights) {
    const int level = std::to_integer<std::int8_t>(*next++);  // NOLINT(*-signed-char-misuse)
    products += weight * static_cast<float>(level);
    squares += level * level;
  }
  return products / static_cast<float>(std::max(squares, 1));
}

/// Writes a level from -127 to 127 for each weight, and returns the scale. Its loops have no
/// branch and no call, so that they are vectorised: a model's weights all pass here as it loads.
float round_to_int8(std::span<const float> weights, std::span<std::byte> levels) {
  // Without their signs, floats are ordered as their bits are.
  std::int32_t largest = 0;
  for (const float weight : weights) {
    largest = std::max(largest, std::bit_cast<std::int32_t>(weight) & 0x7FFFFFFF);
  }
  const bool in_runs = sums_bytes_in_runs();
  const float scale = std::max(std::max(std::bit_cast<float>(largest), 1e-30F) / 127,
                               in_runs ? scale_for_runs(weights) : 0);
  // A float this large has no fraction, so adding it leaves the nearest level in the lowest byte.
  constexpr float whole = 0x1.8p23F;
  const auto level_of = [scale](float weight) {
    return static_cast<std::byte>(std::bit_cast<std::uint32_t>((weight / scale) + whole));
  };
  std::ranges::transform(weights, levels.begin(), level_of);
  return in_runs ? best_scale(weights, levels) : scale;
}

/// For each output of one int8 panel, the sum of its rounded weights. The outputs are summed side
/// by side, which is vectorised.
void sum_levels(std::span<const float> panel, const float* scales, float* sums) {
  std::array<float, Panels::width> totals{};
  for (std::size_t first = 0; first < panel.size(); first += Panels::width) {
    for (int shift = 24; shift >= 0; shift -= 8) {
      for (int output = 0; output < Panels::width; ++output) {
        const std::int32_t level =
            (std::bit_cast<std::int32_t>(panel[first + output]) << shift) >> 24;
        totals[output] += static_cast<float>(level) * scales[output];
      }
    }
  }
  std::ranges::copy(totals, sums);
}

}  // namespace

PackedLinear::PackedLinear(ConstMatrix weight, std::span<const float> bias, Precision precision)
    : inputs_(weight.columns),
      outputs_(weight.rows),
      precision_(precision),
      bias_(bias.begin(), bias.end()),
      scales_(hwy::RoundUpTo(outputs_, Panels::width)),
      sums_(scales_.size()) {
  std::vector<float> column(hwy::DivCeil(weight.columns, numbers_per_word(precision)));
  words_.resize(scales_.size() * column.size());
  for (int output = 0; output < outputs_; ++output) {
    round(weight[output], output, column);
    const int within_panel = output % Panels::width;
    float* const first = &words_[((output - within_panel) * column.size()) + within_panel];
    for (std::size_t k = 0; k < column.size(); ++k) {
      first[k * Panels::width] = column[k];
    }
  }
  for (int output = 0; precision == Precision::int8 && output < outputs_; output += Panels::width) {
    sum_levels(std::span(words_).subspan(output * column.size(), Panels::width * column.size()),
               &scales_[output], &sums_[output]);
  }
}

void PackedLinear::round(std::span<const float> weights, int output, std::span<float> words) {
  switch (precision_) {
    case Precision::fp32:
      std::ranges::copy(weights, words.begin());
      break;
    case Precision::bf16:
      for (std::size_t at = 0; at < weights.size(); ++at) {
        put(words, at, hwy::BF16FromF32(weights[at]));
      }
      break;
    case Precision::int8:
      scales_[output] = round_to_int8(weights, std::as_writable_bytes(words));
      break;
  }
}

void PackedLinear::apply(ConstMatrix x, Matrix out, Epilogue epilogue) const {
  epilogue.bias = bias_.empty() ? nullptr : bias_.data();
  multiply_packed(x, {precision_, words_.data(), scales_.data(), sums_.data()}, out, epilogue);
}

}  // namespace espalier::cpu

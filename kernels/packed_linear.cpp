#include "kernels/packed_linear.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace espalier::cpu {
namespace {

void put(std::span<float> words, std::size_t index, auto number) {
  std::memcpy(&std::as_writable_bytes(words)[index * sizeof number], &number, sizeof number);
}

}  // namespace

PackedLinear::PackedLinear(ConstMatrix weight, std::span<const float> bias, Precision precision)
    : outputs_(weight.rows),
      precision_(precision),
      bias_(bias.begin(), bias.end()),
      units_(hwy::RoundUpTo(outputs_, Panels::width)),
      sums_(units_.size()) {
  std::vector<float> column(hwy::DivCeil(weight.columns, numbers_per_word(precision)));
  words_.resize(units_.size() * column.size());
  for (int output = 0; output < outputs_; ++output) {
    round(weight[output], output, column);
    const int within_panel = output % Panels::width;
    float* const first = &words_[((output - within_panel) * column.size()) + within_panel];
    for (std::size_t k = 0; k < column.size(); ++k) {
      first[k * Panels::width] = column[k];
    }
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
    case Precision::int8: {
      const auto [least, most] = std::ranges::minmax(weights);
      const float unit = units_[output] = std::max({-least, most, 1e-30F}) / 127;
      for (std::size_t at = 0; at < weights.size(); ++at) {
        const float level = std::rint(weights[at] / unit);
        put(words, at, static_cast<std::int8_t>(std::isnan(level) ? 0 : level));
        sums_[output] += level * unit;
      }
      break;
    }
  }
}

void PackedLinear::apply(ConstMatrix x, Matrix out, Epilogue epilogue) const {
  epilogue.bias = bias_.empty() ? nullptr : bias_.data();
  multiply_packed(x, {precision_, words_.data(), units_.data(), sums_.data()}, out, epilogue);
}

}  // namespace espalier::cpu

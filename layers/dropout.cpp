#include <algorithm>
#include <cstdint>
#include <cstring>
#include <limits>
#include <span>

#include "espalier/layers.h"

namespace espalier::layers {
namespace {

/// SplitMix64 (Steele, Lea and Flood 2014).
std::uint64_t next_bits(std::uint64_t& state) {
  std::uint64_t bits = state += 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

}  // namespace

torch::Tensor dropout(const torch::Tensor& x, double share, bool training) {
  if (!training || share <= 0 || share >= 1 || !x.is_cpu() || x.scalar_type() != torch::kFloat) {
    return torch::dropout(x, share, training);
  }
  // libtorch's generator would take a tenth of a training step, so it only seeds a faster one.
  const auto seed = torch::randint(std::numeric_limits<std::int64_t>::max(), {}, torch::kLong);
  auto state = static_cast<std::uint64_t>(seed.item<std::int64_t>());
  std::vector<std::uint64_t> words((x.numel() + 3) / 4);
  std::ranges::generate(words, [&] { return next_bits(state); });
  std::vector<std::uint16_t> draws(4 * words.size());
  std::memcpy(draws.data(), words.data(), std::span(words).size_bytes());

  const auto least = static_cast<std::uint16_t>(share * 65536);
  const float kept = 65536.0F / static_cast<float>(65536 - least);
  const auto mask = torch::empty(x.sizes());
  std::ranges::transform(
      std::span(draws).first(x.numel()), mask.data_ptr<float>(),
      [=](std::uint16_t draw) { return kept * static_cast<float>(draw >= least); });
  return x * mask;
}

}  // namespace espalier::layers

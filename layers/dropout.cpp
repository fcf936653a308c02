#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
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
  const auto least = static_cast<std::uint16_t>(share * 65536);
  const float kept = 65536.0F / static_cast<float>(65536 - least);

  // A loop over a fixed number of draws is vectorised.
  constexpr int block = 64;
  const auto mask = torch::empty({(x.numel() + block - 1) / block * block});
  for (std::span rest(mask.data_ptr<float>(), mask.numel()); !rest.empty();
       rest = rest.subspan(block)) {
    std::array<std::uint64_t, block / 4> words{};
    std::ranges::generate(words, [&] { return next_bits(state); });
    std::ranges::transform(std::bit_cast<std::array<std::uint16_t, block>>(words), rest.begin(),
                           [=](std::uint16_t draw) { return draw >= least ? kept : 0.0F; });
  }
  return x * mask.narrow(0, 0, x.numel()).view(x.sizes());
}

}  // namespace espalier::layers

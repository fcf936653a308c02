#include "kernels/instruction_sets.h"

#include "kernels/targets.h"

#include <fmt/format.h>
#include <hwy/targets.h>
#include <algorithm>

#include "io/quoting.h"
#include "io/strings.h"

namespace espalier::cpu {
namespace {

std::string name_of(std::int64_t target) {
  switch (target) {
    case HWY_AVX3_ZEN4:
      return "avx512-bf16";
    case HWY_AVX3_DL:
      return "avx512-vnni";
    case HWY_AVX3:
      return "avx512";
    case HWY_AVX2:
      return "avx2";
    case HWY_SSE2:
      return "sse2";
    default:
      return hwy::TargetName(target);
  }
}

/// Best first, as they were before any was chosen.
const std::vector<std::int64_t>& all_targets() {
  static const std::vector<std::int64_t> targets = hwy::SupportedAndGeneratedTargets();
  return targets;
}

std::int64_t& chosen_target() {
  static std::int64_t target = all_targets().front();
  return target;
}

}  // namespace

std::vector<std::string> instruction_sets() {
  std::vector<std::string> names;
  std::ranges::transform(all_targets(), std::back_inserter(names), name_of);
  return names;
}

std::string instruction_set() {
  return name_of(chosen_target());
}

void use_instruction_set(std::string_view name) {
  const auto target = std::ranges::find(all_targets(), name, name_of);
  if (target == all_targets().end()) {
    throw Error(fmt::format("this CPU has no instruction set {} (it has: {})", quote(name),
                            join(instruction_sets(), ", ")));
  }
  chosen_target() = *target;
  hwy::DisableTargets(*target - 1);  // Better targets have lower bits.
}

bool has_bf16() {
  return chosen_target() == HWY_AVX3_ZEN4;
}

Precision fastest_precision() {
  return chosen_target() <= HWY_AVX2 ? Precision::int8 : Precision::fp32;
}

}  // namespace espalier::cpu

#include "kernels/instruction_sets.h"

#include "kernels/targets.h"

#include <fmt/format.h>
#include <hwy/targets.h>
#include <sys/auxv.h>
#include <algorithm>

#include "io/quoting.h"
#include "io/strings.h"
#include "io/suggestions.h"

namespace espalier::cpu {
namespace {

struct InstructionSet {
  std::string name;
  std::int64_t target;
  bool byte_dots = false;
};

/// Highway has no target for dot products of bytes with AVX2, with AVX-512 as Cascade Lake has it,
/// or with NEON as most Arm cores have it.
std::vector<InstructionSet> find_instruction_sets() {
  std::vector<InstructionSet> sets;
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    [[maybe_unused]] const auto add_both = [&](const std::string& name, const char* extension,
                                               bool has_extension) {
      if (has_extension) {
        sets.push_back({name + '-' + extension, target, true});
      }
      sets.push_back({name, target});
    };
    switch (target) {
      case HWY_AVX3_ZEN4:
        sets.push_back({"avx512-bf16", target, true});
        break;
#if HWY_ARCH_X86
      case HWY_AVX3:
        add_both("avx512", "vnni", __builtin_cpu_supports("avx512vnni"));
        break;
      case HWY_AVX2:
        add_both("avx2", "vnni", __builtin_cpu_supports("avxvnni"));
        break;
#elif HWY_ARCH_ARM_A64
      case HWY_NEON_WITHOUT_AES:
        add_both("neon", "dotprod", (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0);
        break;
#endif
      default:
        sets.push_back({target == HWY_SSE2 ? "sse2" : hwy::TargetName(target), target});
    }
  }
  return sets;
}

/// Best first, as they were before any was chosen.
const std::vector<InstructionSet>& all_sets() {
  static const std::vector<InstructionSet> sets = find_instruction_sets();
  return sets;
}

InstructionSet& chosen() {
  static InstructionSet set = all_sets().front();
  return set;
}

}  // namespace

std::vector<std::string> instruction_sets() {
  return names_of(all_sets());
}

std::string instruction_set() {
  return chosen().name;
}

void use_instruction_set(std::string_view name) {
  const auto set = std::ranges::find(all_sets(), name, &InstructionSet::name);
  if (set == all_sets().end()) {
    throw Error(fmt::format("this CPU has no instruction set {} (it has: {})", quote(name),
                            join(instruction_sets(), ", ")));
  }
  chosen() = *set;
  hwy::DisableTargets(set->target - 1);  // Better targets have lower bits.
}

bool has_bf16() {
  return chosen().target == HWY_AVX3_ZEN4;
}

bool has_byte_dots() {
  return chosen().byte_dots;
}

bool sums_bytes_in_runs() {
  return !has_byte_dots() && (chosen().target & HWY_ALL_NEON) == 0;
}

Precision fastest_precision() {
  const std::int64_t target = chosen().target;
  return target <= HWY_AVX2 || target == HWY_NEON_WITHOUT_AES ? Precision::int8 : Precision::fp32;
}

}  // namespace espalier::cpu

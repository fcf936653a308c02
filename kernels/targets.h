#pragma once

// Comes before any of Highway's headers. The tiles keep vectors in arrays, which scalable
// instruction sets do not allow, and the other targets left out add nothing that the kernels use.
#define HWY_DISABLED_TARGETS                                                               \
  (HWY_ALL_SVE | HWY_NEON | HWY_NEON_BF16 | HWY_RVV | HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL | \
   HWY_AVX3_SPR | HWY_AVX10_2)

// What the kernels share. Highway includes this once for each instruction set.
#if defined(ESPALIER_VECTORS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ESPALIER_VECTORS_INL_H
#undef ESPALIER_VECTORS_INL_H
#else
#define ESPALIER_VECTORS_INL_H
#endif

#include <hwy/highway.h>
#include <span>

HWY_BEFORE_NAMESPACE();
namespace espalier::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
inline constexpr hn::ScalableTag<float> floats;
inline constexpr int lanes = hn::MaxLanes(floats);
using Vector = hn::Vec<decltype(floats)>;

/// The vector at `at`, with `fill` in the lanes past the end.
HWY_INLINE Vector load(std::span<const float> values, std::size_t at, float fill = 0) {
  const std::size_t left = values.size() - at;
  return HWY_LIKELY(left >= lanes) ? hn::LoadU(floats, &values[at])
                                   : hn::LoadNOr(hn::Set(floats, fill), floats, &values[at], left);
}

HWY_INLINE void store(Vector vector, std::span<float> values, std::size_t at) {
  if (const std::size_t left = values.size() - at; HWY_LIKELY(left >= lanes)) {
    hn::StoreU(vector, floats, &values[at]);
  } else {
    hn::StoreN(vector, floats, &values[at], left);
  }
}

/// The larger of the two. Where `x` is not a number it stays so, which Highway's Max promises only
/// on x86.
HWY_INLINE Vector at_least(Vector floor, Vector x) {
#if HWY_TARGET_IS_NEON
  return Vector(vmaxq_f32(floor.raw, x.raw));
#else
  return hn::Max(floor, x);
#endif
}

/// Calls `work` with the place and the size of each vector among `size` numbers. For all but the
/// last, the compiler then knows that it is whole.
template <typename Work>
HWY_INLINE HWY_FLATTEN void for_each_vector(std::size_t size, const Work& work) {
  std::size_t at = 0;
  for (; at + lanes <= size; at += lanes) {
    work(at, lanes);
  }
  if (at < size) {
    work(at, size - at);
  }
}

}  // namespace espalier::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

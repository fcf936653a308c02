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

/// The first `count` numbers, or a whole vector of them, with `fill` in any lanes that are left.
HWY_INLINE Vector load(const float* numbers, std::size_t count, Vector fill = hn::Zero(floats)) {
  return HWY_LIKELY(count >= lanes) ? hn::LoadU(floats, numbers)
                                    : hn::LoadNOr(fill, floats, numbers, count);
}

HWY_INLINE void store(Vector vector, float* numbers, std::size_t count) {
  if (HWY_LIKELY(count >= lanes)) {
    hn::StoreU(vector, floats, numbers);
  } else {
    hn::StoreN(vector, floats, numbers, count);
  }
}

/// The vector at `at`, with `fill` in the lanes past the end.
HWY_INLINE Vector load(std::span<const float> values, std::size_t at, float fill = 0) {
  return load(&values[at], values.size() - at, hn::Set(floats, fill));
}

HWY_INLINE void store(Vector vector, std::span<float> values, std::size_t at) {
  store(vector, &values[at], values.size() - at);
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

/// `Count` neighbouring rows, from `first` on. Most steps of a row's sums and reductions wait for
/// the step before, so kernels take each step on several rows before the next.
template <int Count>
struct RowGroup {
  static constexpr int count = Count;

  /// Calls `work` with each row's place in the group, and with its number.
  template <typename Work>
  HWY_INLINE HWY_FLATTEN void each(const Work& work) const {
    HWY_UNROLL(4)
    for (int place = 0; place < Count; ++place) {
      work(place, first + place);
    }
  }

  int first;
};

/// Calls `work` with each RowGroup among so many `rows`.
template <typename Work>
HWY_INLINE HWY_FLATTEN void for_each_group(int rows, const Work& work) {
  int first = 0;
  for (; first + 4 <= rows; first += 4) {
    work(RowGroup<4>{first});
  }
  for (; first < rows; ++first) {
    work(RowGroup<1>{first});
  }
}

}  // namespace espalier::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

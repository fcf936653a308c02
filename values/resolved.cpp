#include "values/resolved.h"

#include <cmath>

#include "values/now.h"

namespace espalier {
namespace {

bool is_same_moment(const std::string& a, const std::string& b) {
  const std::optional<Now> one = Now::read(a);
  const std::optional<Now> other = Now::read(b);
  if (!one || !other) {
    return false;
  }
  return one->offset && other->offset ? one->time - *one->offset == other->time - *other->offset
                                      : one->time == other->time;
}

}  // namespace

bool is_same_range(const TimeRange& a, const TimeRange& b) {
  return is_same_moment(a.start, b.start) && is_same_moment(a.end, b.end) && a.grain == b.grain;
}

bool is_same_value(const Resolved& a, const Resolved& b) {
  if (a.type != b.type || a.type == ValueType::time) {
    return a.type == b.type && is_same_range(a.time, b.time);
  }
  const bool either_whole = a.value == std::floor(a.value) || b.value == std::floor(b.value);
  return either_whole ? a.value == b.value
                      : std::abs(a.value - b.value) <= 1e-6 * std::abs(b.value);
}

}  // namespace espalier

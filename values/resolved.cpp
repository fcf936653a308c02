#include "values/resolved.h"

#include <cmath>

#include "values/duration.h"
#include "values/now.h"

namespace espalier {
namespace {

bool is_same_moment(const std::string& a, const std::string& b) {
  const std::optional<Now> one = Now::read(a);
  const std::optional<Now> other = Now::read(b);
  if (!one || !other) {
    return false;
  }
  return one->offset && other->offset ? one->instant() == other->instant()
                                      : one->time == other->time;
}

}  // namespace

bool is_same_range(const TimeRange& a, const TimeRange& b) {
  return is_same_moment(a.start, b.start) && is_same_moment(a.end, b.end) && a.grain == b.grain;
}

bool is_told_by_its_start(const Resolved& time) {
  const std::optional<Now> start = Now::read(time.time.start);
  const std::optional<Now> end = Now::read(time.time.end);
  if (time.relation || !time.recurrence.empty() || time.time.grain > Grain::day || !start || !end) {
    return false;
  }
  const std::chrono::duration<double> one(values::Duration::of(time.time.grain).seconds);
  return end->time - start->time == one || end->instant() - start->instant() == one;
}

bool is_same_value(const Resolved& a, const Resolved& b) {
  if (a.type != b.type || a.relation != b.relation || a.recurrence != b.recurrence ||
      a.digits != b.digits || (a.unit != b.unit && !a.unit.empty() && !b.unit.empty())) {
    return false;
  }
  if (a.type == ValueType::time) {
    return is_same_range(a.time, b.time);
  }
  const bool either_whole = a.value == std::floor(a.value) || b.value == std::floor(b.value);
  return either_whole ? a.value == b.value
                      : std::abs(a.value - b.value) <= 1e-6 * std::abs(b.value);
}

}  // namespace espalier

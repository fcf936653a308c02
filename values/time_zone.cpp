#include "values/time_zone.h"

#include <unicode/basictz.h>
#include <unicode/strenum.h>
#include <algorithm>
#include <cstdlib>
#include <map>
#include <mutex>

#include "io/icu_status.h"
#include "text/utterance.h"

namespace espalier {
namespace {

using Milliseconds = std::chrono::duration<UDate, std::milli>;

std::chrono::minutes whole_minutes(std::int32_t milliseconds) {
  return round<std::chrono::minutes>(std::chrono::milliseconds(milliseconds));
}

std::map<std::string, std::string, std::less<>> zones_by_city() {
  IcuStatus status;
  const std::unique_ptr<icu::StringEnumeration> all(icu::TimeZone::createTimeZoneIDEnumeration(
      UCAL_ZONE_TYPE_CANONICAL_LOCATION, nullptr, nullptr, status));
  status.assertSuccess();
  std::map<std::string, std::string, std::less<>> zones;
  while (const char* name = all->next(nullptr, status)) {
    std::string city = name;
    // Islands and villages have such names as Wake, Christmas and Center.
    const bool is_remote = std::ranges::count(city, '/') > 1 || city.starts_with("Antarctica/") ||
                           city.starts_with("Indian/") || city.starts_with("Pacific/");
    if (is_remote && !city.ends_with("Auckland") && !city.ends_with("Honolulu")) {
      continue;
    }
    std::ranges::replace(city, '_', ' ');
    zones.emplace(fold(city.substr(city.rfind('/') + 1)), name);
  }
  return zones;
}

}  // namespace

struct TimeZone::Rules {
  std::unique_ptr<const icu::BasicTimeZone> zone;
};

TimeZone::TimeZone(std::string name, std::unique_ptr<const Rules> rules)
    : name_(std::move(name)), rules_(std::move(rules)) {}

TimeZone::~TimeZone() = default;

const TimeZone* TimeZone::named(std::string_view name) {
  // Never destroyed, since threads may still be parsing while the program exits.
  static auto& zones = *new std::map<std::string, const TimeZone*, std::less<>>;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  if (const auto known = zones.find(name); known != zones.end()) {
    return known->second;
  }
  const icu::UnicodeString id = icu::UnicodeString::fromUTF8(name);
  icu::UnicodeString canonical;
  UBool is_listed = 0;
  IcuStatus status;
  icu::TimeZone::getCanonicalID(id, canonical, is_listed, status);
  if (status.reset() > U_ZERO_ERROR || is_listed == 0) {
    return nullptr;
  }
  auto rules = std::make_unique<Rules>();
  rules->zone.reset(dynamic_cast<icu::BasicTimeZone*>(icu::TimeZone::createTimeZone(id)));
  return zones[std::string(name)] = new TimeZone(std::string(name), std::move(rules));
}

const TimeZone* TimeZone::of_city(std::string_view city) {
  static const auto& zones = *new auto(zones_by_city());
  const auto found = zones.find(city);
  return found != zones.end() ? named(found->second) : nullptr;
}

const TimeZone* TimeZone::of_this_machine() {
  // Asking takes a look at the file system, and the answer changes only with $TZ.
  static auto& by_setting = *new std::map<std::string, const TimeZone*>;
  static std::mutex mutex;
  const char* const setting = std::getenv("TZ");
  const std::scoped_lock lock(mutex);
  const auto [entry, is_new] = by_setting.try_emplace(setting != nullptr ? setting : "");
  if (is_new) {
    const std::unique_ptr<icu::TimeZone> host(icu::TimeZone::detectHostTimeZone());
    icu::UnicodeString id;
    std::string name;
    entry->second = named(host->getID(id).toUTF8String(name));
  }
  return entry->second;
}

std::chrono::minutes TimeZone::offset_at(std::chrono::sys_seconds instant) const {
  std::int32_t standard = 0;
  std::int32_t summer = 0;
  IcuStatus status;
  rules_->zone->getOffset(Milliseconds(instant.time_since_epoch()).count(), /*local=*/0, standard,
                          summer, status);
  status.assertSuccess();
  return whole_minutes(standard + summer);
}

std::chrono::sys_seconds TimeZone::instant_of(LocalTime time) const {
  std::int32_t standard = 0;
  std::int32_t summer = 0;
  IcuStatus status;
  rules_->zone->getOffsetFromLocal(Milliseconds(time.time_since_epoch()).count(),
                                   UCAL_TZ_LOCAL_FORMER, UCAL_TZ_LOCAL_FORMER, standard, summer,
                                   status);
  status.assertSuccess();
  return std::chrono::sys_seconds(time.time_since_epoch()) - whole_minutes(standard + summer);
}

}  // namespace espalier

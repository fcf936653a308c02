#include "values/languages/english.h"

namespace espalier::values {

WordTable<TimeParts> english_holidays(const std::string& region) {
  using enum Holiday::Rule;
  using std::chrono::Monday, std::chrono::Sunday, std::chrono::Thursday;
  struct Entry {
    const char* names;
    Holiday day;
    /// The regions in which the names mean that day, or null for all.
    const char* regions = nullptr;
  };
  constexpr const char* mothers = "mother's day|mothers day";
  constexpr const char* fathers = "father's day|fathers day";
  constexpr const char* thanksgiving = "thanksgiving|thanksgiving day";
  const std::vector<Entry> all = {
      {"new year|new years|new year's|new years day|new year's day|new year day|newyear",
       {date, 1, 1}},
      {"mlk day|martin luther king day|martin luther king jr day", {weekday, 1, 15, Monday}},
      {"australia day", {date, 1, 26}},
      {"groundhog day", {date, 2, 2}},
      {"valentine's|valentines|valentine's day|valentines day", {date, 2, 14}},
      {"presidents day|president's day|presidents' day", {weekday, 2, 15, Monday}},
      {"st patrick's day|st. patrick's day|st patricks day|saint patrick's day", {date, 3, 17}},
      {"april fools|april fools day|april fool's day|april fools' day", {date, 4, 1}},
      {"earth day", {date, 4, 22}},
      {"anzac day", {date, 4, 25}},
      {"mardi gras|pancake day|shrove tuesday|fat tuesday", {.rule = easter, .offset = -47}},
      {"ash wednesday", {.rule = easter, .offset = -46}},
      {"mothering sunday", {.rule = easter, .offset = -21}},
      {"palm sunday", {.rule = easter, .offset = -7}},
      {"good friday", {.rule = easter, .offset = -2}},
      {"easter|easter day|easter sunday", {easter}},
      {"easter monday", {.rule = easter, .offset = 1}},
      {"may day", {date, 5, 1}},
      {"cinco de mayo", {date, 5, 5}},
      {mothers, {weekday, 5, 8, Sunday}, "US CA AU NZ IN ZA SG"},
      {mothers, {.rule = easter, .offset = -21}, "GB IE"},
      {"victoria day", {weekday, 5, 18, Monday}},
      {"memorial day", {weekday, 5, 25, Monday}},
      {fathers, {weekday, 6, 15, Sunday}, "US CA GB IE IN ZA SG"},
      {fathers, {weekday, 9, 1, Sunday}, "AU NZ"},
      {"juneteenth", {date, 6, 19}},
      {"canada day", {date, 7, 1}},
      {"independence day", {date, 7, 4}, "US"},
      {"labor day|labour day", {weekday, 9, 1, Monday}, "US CA"},
      {"columbus day", {weekday, 10, 8, Monday}},
      {"halloween", {date, 10, 31}},
      {"bonfire night|guy fawkes night|guy fawkes day", {date, 11, 5}},
      {"veterans day|veteran's day|remembrance day|armistice day", {date, 11, 11}},
      {thanksgiving, {weekday, 11, 22, Thursday}, "US GB IE AU NZ"},
      {thanksgiving, {weekday, 10, 8, Monday}, "CA"},
      {"black friday", {weekday, 11, 22, Thursday, 1}},
      {"cyber monday", {weekday, 11, 22, Thursday, 4}},
      {"christmas eve|xmas eve", {date, 12, 24}},
      {"christmas|christmas day|xmas|xmas day", {date, 12, 25}},
      {"boxing day|kwanzaa", {date, 12, 26}},
      {"new year's eve|new years eve|new year eve|nye|hogmanay", {date, 12, 31}},
      {"chinese new year|lunar new year", {chinese_date, 1, 1}},
      {"rosh hashanah|rosh hashana", {hebrew_date, 1, 1}},
      {"yom kippur", {hebrew_date, 1, 10}},
      {"hanukkah|hannukah|chanukah", {hebrew_date, 3, 25}},
      {"passover", {hebrew_date, 8, 15}},
      {"eid al fitr|eid al-fitr", {islamic_date, 10, 1}},
      {"eid al adha|eid al-adha", {islamic_date, 12, 10}},
  };
  WordTable<TimeParts> table;
  for (const auto& [names, day, regions] : all) {
    if (regions == nullptr || std::string_view(regions).find(region) != std::string_view::npos) {
      table.emplace_back(names, TimeParts{.holiday = day});
    }
  }
  return table;
}

}  // namespace espalier::values

espalier_add_folder(values UNIT values
  SOURCES calendar.cpp dates.cpp digits.cpp first_words.cpp holidays.cpp now.cpp reader.cpp
          recurrence.cpp resolve_time.cpp resolved.cpp scan.cpp speller.cpp time_parts.cpp
          time_zone.cpp
          languages/chinese_numbers.cpp languages/chinese_times.cpp languages/english.cpp
          languages/english_clocks.cpp languages/english_dates.cpp languages/english_holidays.cpp
          languages/english_numbers.cpp languages/english_times.cpp languages/others.cpp
          languages/spelled_numbers.cpp
  DEPENDS ontology text
  LIBRARIES ICU::i18n ICU::uc)

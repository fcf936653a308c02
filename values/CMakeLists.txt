espalier_add_folder(values UNIT values
  SOURCES calendar.cpp digits.cpp first_words.cpp holidays.cpp now.cpp reader.cpp resolved.cpp
          scan.cpp speller.cpp time_parts.cpp
          languages/chinese_numbers.cpp languages/chinese_times.cpp languages/english_numbers.cpp
          languages/english_times.cpp languages/others.cpp languages/spelled_numbers.cpp
  DEPENDS ontology text
  LIBRARIES ICU::i18n ICU::uc)

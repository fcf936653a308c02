espalier_add_folder(text UNIT data
  SOURCES graphemes.cpp tokenizer.cpp utterance.cpp
  DEPENDS io
  LIBRARIES ICU::uc nlohmann_json::nlohmann_json)

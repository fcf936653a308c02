espalier_add_folder(text UNIT data
  SOURCES graphemes.cpp utterance.cpp
  DEPENDS io
  LIBRARIES ICU::uc)

espalier_add_folder(text
  SOURCES graphemes.cpp utterance.cpp
  DEPENDS io
  LIBRARIES ICU::uc)

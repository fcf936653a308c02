espalier_add_folder(text
  SOURCES graphemes.cpp lines.cpp unicode.cpp utterance.cpp
  DEPENDS ontology
  LIBRARIES ICU::uc)

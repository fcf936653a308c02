espalier_add_folder(records UNIT data
  SOURCES calibration.cpp record_check.cpp record_json.cpp table.cpp
  DEPENDS grammar)

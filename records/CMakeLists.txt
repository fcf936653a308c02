espalier_add_folder(records UNIT data
  SOURCES calibration.cpp record_check.cpp record_json.cpp row_groups.cpp table.cpp value_json.cpp
  DEPENDS grammar)

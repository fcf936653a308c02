espalier_add_folder(records UNIT data
  SOURCES calibration.cpp record_check.cpp record_json.cpp row_groups.cpp table.cpp
          tool_calls.cpp tool_check.cpp value_json.cpp
  DEPENDS grammar)

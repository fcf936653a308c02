espalier_add_folder(records UNIT data
  SOURCES calibration.cpp options_json.cpp record_check.cpp record_json.cpp row_request.cpp table.cpp
          tool_calls.cpp tool_check.cpp value_json.cpp
  DEPENDS grammar)

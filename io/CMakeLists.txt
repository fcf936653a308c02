espalier_add_folder(io UNIT data
  SOURCES file.cpp json.cpp json_keys.cpp json_rows.cpp json_writer.cpp lines.cpp quoting.cpp
          stored_json.cpp strings.cpp suggestions.cpp unicode.cpp
  LIBRARIES fmt::fmt ICU::uc)
target_link_libraries(espalier_io INTERFACE fmt::fmt nlohmann_json::nlohmann_json)

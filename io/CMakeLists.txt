espalier_add_folder(io
  SOURCES file.cpp json.cpp json_rows.cpp lines.cpp quoting.cpp strings.cpp suggestions.cpp
          unicode.cpp
  LIBRARIES ICU::uc)
target_link_libraries(espalier_io PUBLIC nlohmann_json::nlohmann_json)

espalier_add_folder(grammar
  SOURCES brackets.cpp enforceable.cpp exported_values.cpp gbnf.cpp grammar.cpp inventory.cpp
          json_schema.cpp validator.cpp value_rules.cpp walk.cpp
  DEPENDS text
  LIBRARIES nlohmann_json::nlohmann_json)

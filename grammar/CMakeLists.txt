espalier_add_folder(grammar UNIT data
  SOURCES brackets.cpp enforceable.cpp grammar.cpp inventory.cpp validator.cpp value_rules.cpp
          walk.cpp export/exported_values.cpp export/gbnf.cpp export/json_schema.cpp
  DEPENDS ontology text)

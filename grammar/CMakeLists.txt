espalier_add_folder(grammar
  SOURCES brackets.cpp enforceable.cpp grammar.cpp inventory.cpp validator.cpp value_rules.cpp
          walk.cpp
  DEPENDS text)

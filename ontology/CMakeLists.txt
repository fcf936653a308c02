espalier_add_folder(ontology UNIT data
  SOURCES children.cpp fault.cpp narrow.cpp parse.cpp pattern.cpp pattern_automaton.cpp pattern_tree.cpp
          print.cpp summary.cpp syntax.cpp template.cpp template_check.cpp value_types.cpp
  DEPENDS io
  LIBRARIES ICU::uc re2::re2)

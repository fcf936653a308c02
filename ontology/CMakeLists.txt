espalier_add_folder(ontology
  SOURCES file.cpp names.cpp narrow.cpp parse.cpp pattern.cpp pattern_tree.cpp print.cpp
          summary.cpp syntax.cpp
  LIBRARIES ICU::uc nlohmann_json::nlohmann_json re2::re2)

espalier_add_folder(corpus
  SOURCES accuracy.cpp assign.cpp bio.cpp calibration.cpp compose.cpp connectives.cpp
          evaluation.cpp expressible.cpp induce.cpp locate.cpp mac_slu.cpp predictions.cpp
          reader.cpp record_json.cpp sample.cpp swap.cpp topv2.cpp
  DEPENDS grammar)
target_link_libraries(espalier_corpus PUBLIC nlohmann_json::nlohmann_json)

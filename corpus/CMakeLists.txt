espalier_add_folder(corpus
  SOURCES accuracy.cpp assign.cpp calibration.cpp compose.cpp connectives.cpp corpus.cpp
          entities.cpp evaluation.cpp expressible.cpp induce.cpp json.cpp json_rows.cpp locate.cpp
          predictions.cpp reader.cpp record_check.cpp record_json.cpp sample.cpp sources.cpp
          swap.cpp table.cpp
          formats/bio.cpp formats/follower.cpp formats/mac_slu.cpp formats/massive.cpp
          formats/mivs.cpp formats/rasa.cpp formats/rasa_example.cpp formats/snips.cpp
          formats/topv2.cpp formats/yaml.cpp
  DEPENDS grammar
  LIBRARIES re2::re2 yaml-cpp::yaml-cpp)
target_link_libraries(espalier_corpus PUBLIC nlohmann_json::nlohmann_json)

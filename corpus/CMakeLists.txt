espalier_add_folder(corpus UNIT data
  SOURCES assign.cpp corpus.cpp entities.cpp induce.cpp locate.cpp reader.cpp sources.cpp
          formats/bio.cpp formats/follower.cpp formats/mac_slu.cpp formats/massive.cpp
          formats/mivs.cpp formats/rasa.cpp formats/rasa_example.cpp formats/snips.cpp
          formats/topv2.cpp formats/yaml.cpp
  DEPENDS records
  LIBRARIES re2::re2 yaml-cpp::yaml-cpp)

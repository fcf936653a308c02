espalier_add_folder(corpus UNIT data
  SOURCES assign.cpp builtin_entities.cpp corpus.cpp distinct.cpp entities.cpp formats.cpp
          induce.cpp locate.cpp reader.cpp sources.cpp formats/bio.cpp formats/clinc.cpp formats/conll.cpp
          formats/follower.cpp formats/hassil.cpp formats/hassil_templates.cpp
          formats/inline_rows.cpp formats/intent_table.cpp formats/mac_slu.cpp formats/massive.cpp
          formats/mivs.cpp formats/rasa.cpp formats/rasa_example.cpp formats/rasa_settings.cpp
          formats/snips.cpp
          formats/topv2.cpp formats/yaml.cpp
  DEPENDS records
  LIBRARIES re2::re2 yaml-cpp::yaml-cpp)

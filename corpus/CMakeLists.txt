espalier_add_folder(corpus UNIT data
  SOURCES assign.cpp builtin_entities.cpp corpus.cpp data_format.cpp distinct.cpp entities.cpp
          folders.cpp formats.cpp induce.cpp locate.cpp reader.cpp sources.cpp
          formats/agent.cpp formats/alexa.cpp formats/bio.cpp formats/clinc.cpp
          formats/composites.cpp formats/conll.cpp
          formats/dialogflow.cpp formats/follower.cpp formats/foreign_pattern.cpp formats/hassil.cpp
          formats/hassil_templates.cpp formats/inline_rows.cpp formats/intent_table.cpp
          formats/luis.cpp formats/mac_slu.cpp formats/massive.cpp formats/mivs.cpp formats/rasa.cpp
          formats/rasa_example.cpp formats/rasa_older.cpp formats/rasa_settings.cpp
          formats/rasa_yaml.cpp formats/snips.cpp formats/snips_yaml.cpp formats/topv2.cpp
          formats/yaml.cpp
  DEPENDS records
  LIBRARIES re2::re2 yaml-cpp::yaml-cpp)

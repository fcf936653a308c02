# The built-in phrases are part of the library.
set(phrases "")
foreach(name any de en zh)
  file(READ phrases/${name}.phrases text)
  string(APPEND phrases "{\"${name}\", R\"phrases(${text})phrases\"},\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS phrases/${name}.phrases)
  install(FILES phrases/${name}.phrases DESTINATION share/espalier/phrases COMPONENT library)
endforeach()
configure_file(phrases/built_in_phrases.h.in
               ${PROJECT_BINARY_DIR}/roots/augment/built_in_phrases.h @ONLY)

espalier_add_folder(augment UNIT templates
  SOURCES edit.cpp expand.cpp name_generator.cpp phrases.cpp sample.cpp template_rows.cpp
          text_builder.cpp
  TORCH_LIBRARY_SOURCES blend.cpp compose.cpp foreign_words.cpp list_filler.cpp list_generator.cpp
                        longer_lists.cpp slips.cpp swap.cpp transcript.cpp speech/conditions.cpp
                        speech/dresser.cpp speech/partners.cpp speech/plan.cpp
                        speech/real_rows.cpp speech/sentence.cpp speech/small_talk.cpp
                        speech/speech_generator.cpp speech/traits.cpp
  DEPENDS corpus
  LIBRARIES ICU::uc)

# The built-in phrases are part of the library.
set(phrases "")
foreach(name any de en zh)
  file(READ phrases/${name}.phrases text)
  string(APPEND phrases "{\"${name}\", R\"phrases(${text})phrases\"},\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS phrases/${name}.phrases)
  install(FILES phrases/${name}.phrases DESTINATION share/espalier/phrases COMPONENT library)
endforeach()
configure_file(phrases/built_in_phrases.h.in
               ${PROJECT_BINARY_DIR}/roots/training/built_in_phrases.h @ONLY)

espalier_add_folder(training UNIT templates
  SOURCES augment/edit.cpp augment/expand.cpp augment/made_names.cpp augment/phrases.cpp
          augment/sample.cpp augment/template_rows.cpp augment/text_builder.cpp
  TORCH_SOURCES boundary_learner.cpp first_weights.cpp learner.cpp loss.cpp optimizer.cpp
                plugin_check.cpp pretrained_source.cpp weight_average.cpp backends/adapters.cpp
                backends/device_searcher.cpp backends/searchers.cpp backends/tensor_searcher.cpp
                modules/model.cpp modules/padding.cpp modules/state_dict.cpp
  TORCH_LIBRARY_SOURCES boundary_rows.cpp checkpoint.cpp earlier_model.cpp
                        entry_points.cpp fingerprint.cpp preview.cpp recipe.cpp rows.cpp
                        selection.cpp start.cpp teacher.cpp trainer.cpp training_data.cpp
                        vocabulary.cpp wording.cpp augment/blend.cpp
                        augment/compose.cpp augment/made_lists.cpp augment/request_lists.cpp
                        augment/swap.cpp augment/transcript.cpp augment/speech/partners.cpp
                        augment/speech/plan.cpp augment/speech/real_rows.cpp
                        augment/speech/sentence.cpp augment/speech/speech_maker.cpp
  DEPENDS corpus engine
  LIBRARIES hwy::hwy ICU::uc)

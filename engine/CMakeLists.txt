espalier_add_folder(engine UNIT parsing
  SOURCES boundaries/boundary_tagger.cpp boundaries/join_walks.cpp boundaries/segments.cpp
          drafts/draft.cpp drafts/drafter.cpp
          batch_search.cpp checked_encoder.cpp cpu_searcher.cpp devices.cpp encoder_input.cpp
          engine.cpp first_stage.cpp first_stage_network.cpp parser.cpp readout.cpp
          request_settings.cpp scope.cpp searcher.cpp word_account.cpp
          stream/c_api.cpp stream/input_rows.cpp stream/pipeline.cpp stream/record_parser.cpp
          stream/result_record.cpp
  DEPENDS decoder model
  LIBRARIES ICU::uc re2::re2 TBB::tbb ${XXHASH_LIBRARY})

# Where Parser::bundled_model looks. A model's card has its licence, so it goes along.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/espalier)
foreach(name assistant car-zh)
  set(folder ${PROJECT_SOURCE_DIR}/examples/${name})
  file(CREATE_LINK ${folder}/${name}.safetensors
       ${PROJECT_BINARY_DIR}/share/espalier/${name}.safetensors SYMBOLIC)
  espalier_install(library FILES ${folder}/${name}.safetensors DESTINATION share/espalier)
  espalier_install(library FILES ${folder}/README.md RENAME ${name}.md DESTINATION share/espalier)
endforeach()
espalier_install(library FILES ${PROJECT_SOURCE_DIR}/examples/assistant/LICENSE
                 DESTINATION share/espalier/licenses/assistant)

# Only training starts from `base`, so the runtime alone and the wheel go without it.
set(folder ${PROJECT_SOURCE_DIR}/examples/base)
file(CREATE_LINK ${folder}/base.safetensors ${PROJECT_BINARY_DIR}/share/espalier/base.safetensors
     SYMBOLIC)
install(FILES ${folder}/base.safetensors DESTINATION share/espalier COMPONENT base)
install(FILES ${folder}/README.md RENAME base.md DESTINATION share/espalier COMPONENT base)

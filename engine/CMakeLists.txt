espalier_add_folder(engine
  SOURCES c_api.cpp checkpoint.cpp inference.cpp json_options.cpp model_info.cpp parser.cpp
          pipeline.cpp record_parser.cpp requests.cpp result_record.cpp safetensors.cpp
          selection.cpp settings.cpp start.cpp tensor_file.cpp trainer.cpp training_data.cpp
  TORCH_SOURCES blobs.cpp first_weights.cpp learner.cpp loaded_model.cpp loss.cpp model.cpp
                optimizer.cpp plugin_check.cpp searcher.cpp token_batch.cpp
  DEPENDS corpus decoder plugins pretrained
  LIBRARIES Threads::Threads ${XXHASH_LIBRARY})

# Where Parser::bundled_model looks. A model's card has its licence, so it goes along.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/espalier)
foreach(name assistant car-zh)
  set(folder ${PROJECT_SOURCE_DIR}/examples/${name})
  file(CREATE_LINK ${folder}/${name}.safetensors
       ${PROJECT_BINARY_DIR}/share/espalier/${name}.safetensors SYMBOLIC)
  install(FILES ${folder}/${name}.safetensors DESTINATION share/espalier COMPONENT library)
  install(FILES ${folder}/README.md RENAME ${name}.md DESTINATION share/espalier COMPONENT library)
endforeach()

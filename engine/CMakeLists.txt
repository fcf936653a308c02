espalier_add_folder(engine
  SOURCES inference.cpp parser.cpp stream/c_api.cpp stream/json_options.cpp stream/pipeline.cpp
          stream/record_parser.cpp stream/requests.cpp stream/result_record.cpp
  TORCH_SOURCES searcher.cpp
  DEPENDS evaluation decoder model
  LIBRARIES Threads::Threads)

# Where Parser::bundled_model looks. A model's card has its licence, so it goes along.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/espalier)
foreach(name assistant car-zh)
  set(folder ${PROJECT_SOURCE_DIR}/examples/${name})
  file(CREATE_LINK ${folder}/${name}.safetensors
       ${PROJECT_BINARY_DIR}/share/espalier/${name}.safetensors SYMBOLIC)
  install(FILES ${folder}/${name}.safetensors DESTINATION share/espalier COMPONENT library)
  install(FILES ${folder}/README.md RENAME ${name}.md DESTINATION share/espalier COMPONENT library)
endforeach()
target_include_directories(espalier_engine PRIVATE ${PROJECT_SOURCE_DIR})

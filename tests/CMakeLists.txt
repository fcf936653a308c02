find_package(GTest REQUIRED)
include(GoogleTest)

# Kept apart from the real plugins, so that only a test that names it loads it.
espalier_add_encoder(mock_encoder support/mock_encoder.cpp)
espalier_add_native_encoder(mock_apart support/mock_native_encoder.cpp)
set_target_properties(mock_encoder mock_apart.native PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(espalier_test_support OBJECT)
espalier_add_sources(espalier_test_support
  support/files.cpp support/folder.cpp support/program.cpp support/random_cases.cpp
  support/small_corpus.cpp)
espalier_use_torch(espalier_test_support support/random_model.cpp)
target_include_directories(espalier_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(espalier_test_support PUBLIC espalier_training espalier_torch hwy::hwy GTest::gmock)
target_compile_definitions(espalier_test_support PRIVATE
  ESPALIER_PROGRAM="$<TARGET_FILE:espalier_cli>" MOCK_ENCODER="$<TARGET_FILE:mock_encoder>"
  MOCK_NATIVE_ENCODER="$<TARGET_FILE:mock_apart.native>" SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")

function(espalier_add_tests name)
  add_executable(${name})
  espalier_add_sources(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE espalier_test_support GTest::gmock_main)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
  add_dependencies(${name} program)
endfunction()

espalier_add_tests(espalier_tests
  ontology/language_test.cpp
  ontology/narrow_test.cpp
  ontology/template_test.cpp
  io/json_writer_test.cpp
  io/lines_test.cpp
  io/suggestions_test.cpp
  text/tokenizer_test.cpp
  text/utterance_test.cpp
  values/numbers_test.cpp
  values/recurrence_test.cpp
  values/time_properties_test.cpp
  values/times_test.cpp
  grammar/automaton_test.cpp
  grammar/brackets_test.cpp
  grammar/children_test.cpp
  grammar/exports_test.cpp
  grammar/similar_entries_test.cpp
  grammar/typed_and_listed_test.cpp
  grammar/validator_test.cpp
  grammar/value_rules_test.cpp
  corpus/agents_test.cpp
  corpus/bio_test.cpp
  corpus/builtin_entities_test.cpp
  corpus/children_test.cpp
  corpus/columns_test.cpp
  corpus/formats_test.cpp
  corpus/hassil_test.cpp
  corpus/inline_rows_test.cpp
  corpus/locate_test.cpp
  corpus/rasa_project_test.cpp
  corpus/reader_test.cpp
  evaluation/comparison_test.cpp
  evaluation/nesting_test.cpp
  evaluation/scoring_test.cpp
  corpus/shaping_test.cpp
  kernels/native_layers_test.cpp
  kernels/products_test.cpp
  kernels/rows_test.cpp
  decoder/label_search_test.cpp
  decoder/search_test.cpp
  plugins/loading_test.cpp
  plugins/native_test.cpp
  encoders/taggers_test.cpp
  engine/stream/c_api_test.cpp
  model/model_file_test.cpp
  engine/boundaries_test.cpp
  engine/drafts_test.cpp
  engine/parser_test.cpp
  engine/word_account_test.cpp
  engine/stream/input_rows_test.cpp
  augment/longer_lists_test.cpp augment/slips_test.cpp
  augment/speech_test.cpp
  augment/template_rows_test.cpp
  training/distinct_test.cpp
  training/early_exit_test.cpp
  training/evidence_test.cpp
  training/recipe_test.cpp
  training/initial_weights_test.cpp
  model/stored_files_test.cpp
  training/trainer_test.cpp
  cli/children_test.cpp
  cli/data_commands_test.cpp
  cli/faults_test.cpp
  cli/nothing_lost_test.cpp
  cli/parse_test.cpp
  cli/report_test.cpp
  cli/row_options_test.cpp
  cli/heard_test.cpp
  cli/speech_test.cpp
  cli/tool_calls_test.cpp
  cli/tutorial_test.cpp
  cli/understanding_test.cpp
  cli/validate_test.cpp
  cli/values_test.cpp
  fuzz/readers.cpp
  fuzz/replay_test.cpp)
target_link_libraries(espalier_tests PRIVATE re2::re2)
add_library(espalier_torch_tests OBJECT)
espalier_use_torch(espalier_torch_tests
  layers/layers_test.cpp decoder/backends_test.cpp encoders/relanet_test.cpp
  pretrained/language_model_test.cpp
  ../encoders/relanet/torch/blocks.cpp ../encoders/relanet/label_graph.cpp)
target_include_directories(espalier_torch_tests PRIVATE ../encoders)
target_link_libraries(espalier_torch_tests PRIVATE espalier_test_support)
target_link_libraries(espalier_tests PRIVATE espalier_torch_tests)
add_dependencies(espalier_tests mock_encoder mock_apart.native)

# These promise the same bits each time, which holds only on the CPU.
gtest_discover_tests(espalier_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                     PROPERTIES ENVIRONMENT CUDA_VISIBLE_DEVICES=-1)

# A program of its own, so that ThreadSanitizer needs little else built.
add_executable(espalier_pipeline_tests engine/stream/pipeline_test.cpp server/batcher_test.cpp
               ../server/batcher.cpp)
target_include_directories(espalier_pipeline_tests PRIVATE .. ../include)
target_link_libraries(espalier_pipeline_tests PRIVATE espalier fmt::fmt nlohmann_json::nlohmann_json
                      TBB::tbb GTest::gtest_main)
add_dependencies(espalier_pipeline_tests birgat.native)
gtest_discover_tests(espalier_pipeline_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                     PROPERTIES ENVIRONMENT CUDA_VISIBLE_DEVICES=-1)

add_test(NAME Plugins.TheExampleBuildsOutsideTheTreeTrainsAndParses
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/plugins/outside_build.sh ${CMAKE_COMMAND}
                 ${CMAKE_CXX_COMPILER} ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})

# Never built here. It gives clang-tidy the examples' flags.
add_library(examples OBJECT EXCLUDE_FROM_ALL ../examples/plugin/conv.cpp ../examples/cpp/contacts.cpp
            ../examples/plugin/conv_native.cpp)
target_link_libraries(examples PRIVATE espalier_layers torch)

# ./dev makes the wheel from this one build.
if(PROJECT_BINARY_DIR STREQUAL ${PROJECT_SOURCE_DIR}/build)
  add_subdirectory(packaged)
endif()

# Under AddressSanitizer the emulated GPU takes minutes for one test.
if(NOT CMAKE_CXX_FLAGS MATCHES "sanitize=[^ ]*address")
  add_subdirectory(cuda)
endif()
add_subdirectory(fuzz)

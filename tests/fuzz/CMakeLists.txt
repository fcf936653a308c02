# The engine's sources here are those that read files, and need no libtorch.
add_library(fuzzed_sources OBJECT EXCLUDE_FROM_ALL readers.cpp
  ../../training/checkpoint.cpp ../../model/model_info.cpp ../../engine/stream/requests.cpp
  ../../model/safetensors.cpp ../../model/tensor_file.cpp ../../pretrained/spec.cpp)
target_include_directories(fuzzed_sources PUBLIC ${PROJECT_SOURCE_DIR} ..)
target_link_libraries(fuzzed_sources PUBLIC espalier_corpus ${XXHASH_LIBRARY})

add_custom_target(fuzzers)
foreach(reader ontology brackets data model)
  add_executable(fuzz_${reader} EXCLUDE_FROM_ALL entry.cpp)
  target_compile_definitions(fuzz_${reader} PRIVATE READER=fuzz_${reader})
  target_link_libraries(fuzz_${reader} PRIVATE
    fuzzed_sources espalier_io espalier_ontology espalier_text espalier_grammar espalier_records
    espalier_corpus espalier_evaluation)
  target_link_options(fuzz_${reader} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${reader})
endforeach()

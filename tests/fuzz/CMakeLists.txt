# Checkpoints are read without libtorch, though only training has a use for them.
add_library(fuzzed_sources OBJECT EXCLUDE_FROM_ALL readers.cpp ../support/folder.cpp
            ../../training/checkpoint.cpp)
target_include_directories(fuzzed_sources PUBLIC ..)
target_link_libraries(fuzzed_sources PUBLIC espalier_training espalier)

add_custom_target(fuzzers)
foreach(reader ontology brackets data model)
  add_executable(fuzz_${reader} EXCLUDE_FROM_ALL entry.cpp)
  target_compile_definitions(fuzz_${reader} PRIVATE READER=fuzz_${reader})
  target_link_libraries(fuzz_${reader} PRIVATE fuzzed_sources)
  target_link_options(fuzz_${reader} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${reader})
endforeach()

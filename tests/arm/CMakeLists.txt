# The tests of a build for Arm, which run under emulation. `./dev --arm test` runs them.

find_package(GTest REQUIRED CONFIG)
add_executable(espalier_kernel_tests)
espalier_add_sources(espalier_kernel_tests
  ../kernels/native_layers_test.cpp ../kernels/products_test.cpp ../kernels/rows_test.cpp)
target_include_directories(espalier_kernel_tests PRIVATE ..)
target_link_libraries(espalier_kernel_tests PRIVATE
  espalier espalier_model hwy::hwy nlohmann_json::nlohmann_json GTest::gmock_main)

# The Cortex-A76, as in a Raspberry Pi 5, has dot products of bytes. The Cortex-A53 has not.
foreach(cpu_and_kernels a76:neon-dotprod a53:neon)
  string(REPLACE : ";" pair ${cpu_and_kernels})
  list(POP_FRONT pair cpu kernels)
  set(emulator ${CMAKE_CROSSCOMPILING_EMULATOR} -cpu cortex-${cpu})
  add_test(NAME Arm.${cpu}.Kernels COMMAND ${emulator} $<TARGET_FILE:espalier_kernel_tests>)
  add_test(NAME Arm.${cpu}.GivesTheFramesOfX86
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/same_frames ${kernels} ${emulator}
                   $<TARGET_FILE:espalier_cli>)
endforeach()

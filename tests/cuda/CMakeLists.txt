find_package(Boost REQUIRED CONFIG COMPONENTS context)

add_library(espalier_kernel_tests OBJECT)
espalier_use_torch(espalier_kernel_tests
  accelerators.cpp kernel_test.cpp lstm_test.cpp mock_addresses.cpp mock_device.cpp mock_memory.cpp
  parsing_test.cpp product_test.cpp)
target_link_libraries(espalier_kernel_tests PRIVATE espalier_test_support)

add_library(espalier_fibres OBJECT fibres.cpp)
target_link_libraries(espalier_fibres PUBLIC espalier_test_support Boost::context torch)

# These are a program of their own, so that they can go to a GPU host without the rest.
espalier_add_tests(espalier_device_tests mock_test.cpp training_test.cpp)
target_link_libraries(espalier_device_tests PRIVATE espalier_kernel_tests espalier_fibres torch)
if(ESPALIER_HAS_KERNELS)
  espalier_add_kernels(espalier_ladder_kernel ladder_kernel.cu)
  target_include_directories(espalier_ladder_kernel PRIVATE ..)
endif()
if(ESPALIER_HAS_GPU)
  target_link_libraries(espalier_device_tests PRIVATE espalier_ladder_kernel CUDA::cudart)
endif()
gtest_discover_tests(espalier_device_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)

# Only threads.cpp, which holds the kernels, is instrumented.
espalier_add_tests(espalier_race_tests threads.cpp)
target_link_libraries(espalier_race_tests PRIVATE espalier_kernel_tests torch)
target_compile_options(espalier_race_tests PRIVATE -fsanitize=thread -g)
target_link_options(espalier_race_tests PRIVATE -fsanitize=thread)
add_test(NAME ThreadSanitizer.FindsNoRaceInTheKernel
         COMMAND espalier_race_tests --gtest_filter=*WithoutARace/host)
set_tests_properties(ThreadSanitizer.FindsNoRaceInTheKernel PROPERTIES
  ENVIRONMENT OMP_NUM_THREADS=1  # It cannot see how OpenMP orders its threads.
  FAIL_REGULAR_EXPRESSION "Running 0 tests")

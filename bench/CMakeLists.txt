add_executable(bench_empty EXCLUDE_FROM_ALL empty.cpp)
target_link_libraries(bench_empty PRIVATE torch)
target_link_options(bench_empty PRIVATE LINKER:--no-as-needed)

add_executable(bench_states EXCLUDE_FROM_ALL states.cpp)
target_include_directories(bench_states PRIVATE ${PROJECT_SOURCE_DIR} ../include)
target_link_libraries(bench_states PRIVATE espalier torch nlohmann_json::nlohmann_json)

find_package(dnnl CONFIG QUIET)
if(dnnl_FOUND)
  add_executable(bench_products EXCLUDE_FROM_ALL products.cpp
    ../kernels/products.cpp ../kernels/packed_linear.cpp)
  target_include_directories(bench_products PRIVATE ${PROJECT_SOURCE_DIR} ../include)
  target_link_libraries(bench_products PRIVATE DNNL::dnnl hwy::hwy)
endif()

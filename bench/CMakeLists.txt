find_package(dnnl CONFIG QUIET)
if(dnnl_FOUND)
  add_executable(bench_products EXCLUDE_FROM_ALL products.cpp
    ../layers/kernels.cpp ../layers/packed_linear.cpp)
  target_include_directories(bench_products PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(bench_products PRIVATE DNNL::dnnl hwy::hwy)
endif()

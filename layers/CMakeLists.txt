espalier_add_folder(layers
  SOURCES batched.cpp
  TORCH_SOURCES attention.cpp bilstm.cpp dropout.cpp linear.cpp matmul.cpp norm.cpp one_thread.cpp
                tuned_attention.cpp
  DEPENDS kernels
  LIBRARIES hwy::hwy)
set_source_files_properties(batched.cpp PROPERTIES COMPILE_OPTIONS ${OpenMP_CXX_FLAGS})
target_link_libraries(espalier PRIVATE ${OpenMP_CXX_LIBRARIES})

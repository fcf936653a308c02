espalier_add_folder(layers
  SOURCES batched.cpp instruction_sets.cpp kernels.cpp packed_linear.cpp products.cpp
  TORCH_SOURCES attention.cpp bilstm.cpp dropout.cpp linear.cpp matmul.cpp norm.cpp
                one_thread.cpp tuned_attention.cpp
  DEPENDS ontology
  LIBRARIES hwy::hwy)
# Highway includes each of these again for every instruction set.
set_source_files_properties(kernels.cpp products.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(batched.cpp PROPERTIES COMPILE_OPTIONS ${OpenMP_CXX_FLAGS})
target_link_libraries(espalier PRIVATE ${OpenMP_CXX_LIBRARIES})

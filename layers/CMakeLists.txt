espalier_add_folder(layers
  TORCH_SOURCES attention.cpp bilstm.cpp dropout.cpp linear.cpp matmul.cpp norm.cpp one_thread.cpp
                tuned_attention.cpp cuda/device_lstm.cpp
  TORCH_LIBRARY_SOURCES batched.cpp
  DEPENDS kernels
  LIBRARIES hwy::hwy)
if(ESPALIER_WITH_TORCH)
  set_source_files_properties(batched.cpp PROPERTIES COMPILE_OPTIONS ${OpenMP_CXX_FLAGS})
  target_link_libraries(espalier_torch PRIVATE ${OpenMP_CXX_LIBRARIES})
endif()

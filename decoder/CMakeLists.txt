espalier_add_folder(decoder UNIT parsing
  SOURCES beam.cpp first_choices.cpp gpu.cpp search.cpp cpu/native_decoder.cpp cpu/tuned_scorer.cpp
          labels/draft.cpp labels/label_search.cpp labels/label_set.cpp
  TORCH_SOURCES cuda/accelerator.cpp cuda/beams.cpp cuda/device_memory.cpp cuda/device_search.cpp
                cuda/packed_tables.cpp torch/network.cpp torch/tensor_scorer.cpp
  DEPENDS grammar layers plugins
  LIBRARIES hwy::hwy)

# The kernels and their glue are compiled wherever there is nvcc, even if they cannot be linked.
if(ESPALIER_HAS_KERNELS)
  espalier_add_kernels(espalier_cuda_kernels cuda/kernels.cu)

  add_library(espalier_gpu OBJECT cuda/cuda_accelerator.cpp)
  target_link_libraries(espalier_gpu PRIVATE espalier_decoder torch CUDA::cudart)
  target_compile_definitions(espalier_gpu PRIVATE C10_CUDA_NO_CMAKE_CONFIGURE_FILE)
endif()

if(ESPALIER_HAS_GPU)
  target_link_libraries(espalier_torch PRIVATE espalier_cuda_kernels espalier_gpu CUDA::cudart)
  # A linker with a sysroot, such as conda's, would not find the runtime behind the library.
  target_link_options(espalier_torch INTERFACE LINKER:-rpath-link,${CUDAToolkit_LIBRARY_DIR})
endif()

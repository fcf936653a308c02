espalier_add_folder(decoder UNIT parsing
  SOURCES beam.cpp first_choices.cpp gpu.cpp search.cpp cpu/native_decoder.cpp cpu/tuned_scorer.cpp
          labels/draft.cpp labels/label_search.cpp labels/label_set.cpp
  TORCH_SOURCES cuda/accelerator.cpp cuda/beams.cpp cuda/cached_network.cpp cuda/device_search.cpp
                cuda/packed_tables.cpp torch/network.cpp torch/tensor_scorer.cpp
  DEPENDS grammar layers plugins
  LIBRARIES hwy::hwy)

# The kernel and its glue are compiled wherever there is nvcc, even if they cannot be linked.
if(ESPALIER_HAS_KERNELS)
  add_library(espalier_step_kernel OBJECT cuda/kernel.cu)
  target_include_directories(espalier_step_kernel PRIVATE
    $<TARGET_PROPERTY:espalier_decoder,INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_options(espalier_step_kernel PRIVATE --resource-usage -Xptxas=--warn-on-spills)
  set_target_properties(espalier_step_kernel PROPERTIES
    CUDA_ARCHITECTURES "${ESPALIER_CUDA_ARCHITECTURES}"
    CUDA_STANDARD 20
    CUDA_VISIBILITY_PRESET hidden)

  add_library(espalier_gpu OBJECT cuda/cuda_accelerator.cpp)
  target_link_libraries(espalier_gpu PRIVATE espalier_decoder torch CUDA::cudart)
  target_compile_definitions(espalier_gpu PRIVATE C10_CUDA_NO_CMAKE_CONFIGURE_FILE)
endif()

if(ESPALIER_HAS_GPU)
  target_link_libraries(espalier_torch PRIVATE espalier_step_kernel espalier_gpu CUDA::cudart)
  # A linker with a sysroot, such as conda's, would not find the runtime behind the library.
  target_link_options(espalier_torch INTERFACE LINKER:-rpath-link,${CUDAToolkit_LIBRARY_DIR})
endif()

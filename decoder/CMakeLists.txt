espalier_add_folder(decoder
  SOURCES beam.cpp first_choices.cpp search.cpp cuda/accelerator.cpp cuda/packed_tables.cpp
          labels/draft.cpp labels/label_search.cpp labels/label_set.cpp
  TORCH_SOURCES cpu/tuned_scorer.cpp cuda/beams.cpp cuda/cached_network.cpp cuda/device_search.cpp
                torch/network.cpp torch/tensor_scorer.cpp
  DEPENDS grammar layers
  LIBRARIES hwy::hwy)

# The kernel and its glue are compiled wherever there is nvcc, even if they cannot be linked.
if(ESPALIER_HAS_KERNELS)
  add_library(espalier_kernel OBJECT cuda/kernel.cu)
  target_include_directories(espalier_kernel PRIVATE
    $<TARGET_PROPERTY:espalier_decoder,INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_options(espalier_kernel PRIVATE --resource-usage -Xptxas=--warn-on-spills)
  set_target_properties(espalier_kernel PROPERTIES
    CUDA_ARCHITECTURES "${ESPALIER_CUDA_ARCHITECTURES}"
    CUDA_STANDARD 20
    CUDA_VISIBILITY_PRESET hidden)

  add_library(espalier_gpu OBJECT cuda/gpu.cpp)
  target_link_libraries(espalier_gpu PRIVATE espalier_decoder torch CUDA::cudart)
  target_compile_definitions(espalier_gpu PRIVATE C10_CUDA_NO_CMAKE_CONFIGURE_FILE)
endif()

if(ESPALIER_HAS_GPU)
  target_link_libraries(espalier PRIVATE espalier_kernel espalier_gpu CUDA::cudart)
  # A linker with a sysroot, such as conda's, would not find the runtime behind libespalier.
  target_link_options(espalier INTERFACE $<BUILD_INTERFACE:LINKER:-rpath-link,${CUDAToolkit_LIBRARY_DIR}>)
else()
  add_library(espalier_no_gpu OBJECT cuda/no_gpu.cpp)
  target_link_libraries(espalier_no_gpu PRIVATE espalier_decoder)
  target_compile_definitions(espalier_no_gpu PRIVATE
    $<$<BOOL:${ESPALIER_HAS_KERNELS}>:ESPALIER_HAS_KERNELS>)
  target_link_libraries(espalier PRIVATE espalier_no_gpu)
endif()

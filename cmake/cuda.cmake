# Finds libtorch and, if there is one, the CUDA compiler.
#
#   ESPALIER_HAS_KERNELS  nvcc was found, so the kernels and their glue are compiled
#   ESPALIER_HAS_GPU      libtorch has CUDA too, so they are linked

set(ESPALIER_CUDA_ARCHITECTURES "75-real;80-real;90-real;100-real;120" CACHE STRING
    "What the kernels are compiled for, as in CMAKE_CUDA_ARCHITECTURES")

# A libtorch with CUDA links the shared runtime, and a process should have only one.
set(CMAKE_CUDA_RUNTIME_LIBRARY None)

include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  if(NOT CMAKE_CUDA_HOST_COMPILER)
    set(CMAKE_CUDA_HOST_COMPILER ${CMAKE_CXX_COMPILER})
  endif()
  enable_language(CUDA)
  find_package(CUDAToolkit REQUIRED)
  set(ESPALIER_HAS_KERNELS ON)
endif()

# A libtorch with CUDA would probe for a GPU, and add its own architectures to every nvcc command.
block(PROPAGATE Torch_VERSION)
  unset(CMAKE_CUDA_ARCHITECTURES CACHE)
  set(TORCH_CUDA_ARCH_LIST 9.0)
  find_package(Torch 2.10 REQUIRED)
endblock()

if(ESPALIER_HAS_KERNELS AND TARGET torch_cuda)
  set(ESPALIER_HAS_GPU ON)
endif()

# An object library of `source`, for which a register spill is a warning.
function(espalier_add_kernels name source)
  add_library(${name} OBJECT ${source})
  target_include_directories(${name} PRIVATE
    $<TARGET_PROPERTY:espalier_decoder,INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_options(${name} PRIVATE --resource-usage -Xptxas=--warn-on-spills)
  set_target_properties(${name} PROPERTIES
    CUDA_ARCHITECTURES "${ESPALIER_CUDA_ARCHITECTURES}"
    CUDA_STANDARD 20
    CUDA_VISIBILITY_PRESET hidden)
endfunction()

# The libtorch in pip's PyTorch exports its own copy of parts of libstdc++, and some of those crash,
# such as std::filesystem::remove_all. Whichever library is loaded first supplies them.
add_link_options(LINKER:--push-state,--no-as-needed,-lstdc++,--pop-state)

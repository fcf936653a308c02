cmake_minimum_required(VERSION 3.28)
if(SKBUILD)
  include(cmake/python_environment.cmake)
endif()
project(Espalier VERSION 0.1.0 LANGUAGES CXX)

include(CMakeDependentOption)
option(ESPALIER_WITH_TORCH "Build training, the tensor back end and the GPU, on libtorch" ON)
cmake_dependent_option(ESPALIER_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL}
                       ESPALIER_WITH_TORCH OFF)
option(ESPALIER_BUILD_PYTHON "Build the Python package's module" OFF)
option(ESPALIER_UNITY "Compile the files of a folder as one" ON)
option(ESPALIER_INSTALL_RUNTIME "Install copies of libtorch and the other dependencies" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
# Libraries are looked for in the tree, and then where they were at the build. Left to rewrite this as
# it installs, CMake would pad it with empty entries, which stand for the working folder.
# USE_LINK_PATH passes over what is inside the checkout, as ./dev's environments are.
set(CMAKE_INSTALL_RPATH $ORIGIN/../lib $ORIGIN/../lib/espalier/runtime
                        $<$<TARGET_EXISTS:torch>:$<TARGET_FILE_DIR:torch>>
                        $<TARGET_FILE_DIR:re2::re2> $<TARGET_FILE_DIR:TBB::tbb>)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-Wno-missing-field-initializers>")
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-fno-semantic-interposition>)
# GCC otherwise spends a good part of a large unit on collecting its own garbage.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=ggc-min-heapsize=1048576>)

find_path(BOOST_INCLUDE_DIR boost/spirit/home/x3.hpp REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(hwy 1.3 REQUIRED)
find_package(ICU REQUIRED COMPONENTS i18n uc)
find_package(indicators REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(re2 REQUIRED)
find_package(spdlog REQUIRED)
find_package(TBB REQUIRED CONFIG COMPONENTS tbb)
find_package(Threads REQUIRED)
find_package(yaml-cpp REQUIRED)
if(ESPALIER_WITH_TORCH)
  find_package(OpenMP REQUIRED COMPONENTS CXX)
  include(cmake/cuda.cmake)
endif()
# conda's linker does not look in the run path for the libraries that ours need.
add_link_options(LINKER:-rpath-link,$<TARGET_FILE_DIR:re2::re2>)
include_directories(SYSTEM ${BOOST_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR})

include(cmake/targets.cmake)

add_library(espalier SHARED)
target_link_options(espalier PRIVATE
  LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/espalier.map LINKER:-Bsymbolic-functions
  LINKER:--as-needed)  # RE2 names some 70 libraries of Abseil's, and each takes time to load.
if(ESPALIER_WITH_TORCH)
  add_library(espalier_torch SHARED)
  target_link_libraries(espalier_torch PUBLIC espalier PRIVATE torch)
  target_link_options(espalier_torch PRIVATE
    LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/espalier_torch.map)
  add_dependencies(program espalier_torch)
endif()

# A folder depends only on those before it.
foreach(folder io ontology text values grammar records corpus augment kernels layers pretrained
               plugins decoder model engine evaluation tensor training encoders server cli)
  add_subdirectory(${folder})
endforeach()
if(ESPALIER_BUILD_PYTHON)
  add_subdirectory(python)
endif()

include(cmake/install.cmake)

if(ESPALIER_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
elseif(CMAKE_CROSSCOMPILING_EMULATOR)
  enable_testing()
  add_subdirectory(tests/arm)
endif()
add_subdirectory(bench)

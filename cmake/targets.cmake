# The two kinds of target that the project is made of.

# What `./dev run` needs: the program and the encoders that it loads.
add_custom_target(program)
add_custom_target(encoders)
add_dependencies(program encoders)

# Adds the files named after `target` to it, and compiles those of one folder as one. Most of a
# compilation goes on the templates of std::format, JSON and GoogleTest, which are so paid for once.
function(espalier_add_sources target)
  target_sources(${target} PRIVATE ${ARGN})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${ESPALIER_UNITY} UNITY_BUILD_MODE GROUP)
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file NORMALIZE OUTPUT_VARIABLE path)
    cmake_path(GET path PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${file} PROPERTIES UNITY_GROUP ${group} SKIP_PRECOMPILE_HEADERS ON)
    set_source_files_properties(
      ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/Unity/unity_${group}_cxx.cxx
      PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
  endforeach()
endfunction()

# libtorch's headers take longer to parse than any of our files, so they are parsed once.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/empty.cpp CONTENT "")
add_library(espalier_torch_headers OBJECT ${PROJECT_BINARY_DIR}/empty.cpp)
target_link_libraries(espalier_torch_headers PRIVATE torch)
target_precompile_headers(espalier_torch_headers PRIVATE <torch/nn.h> <torch/utils.h>)

# Adds the files named after `target` to it, and compiles them as one, with those headers preloaded.
function(espalier_use_torch target)
  target_sources(${target} PRIVATE ${ARGN})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${ESPALIER_UNITY} UNITY_BUILD_MODE GROUP)
  set_source_files_properties(${ARGN} PROPERTIES UNITY_GROUP torch)
  target_link_libraries(${target} PRIVATE torch)
  target_precompile_headers(${target} REUSE_FROM espalier_torch_headers)
endfunction()

# One folder of libespalier. It can include the headers of the folders in DEPENDS and no others:
# each folder's include root holds only a link to that folder.
function(espalier_add_folder name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;TORCH_SOURCES;DEPENDS;LIBRARIES")
  set(target espalier_${name})
  set(root ${PROJECT_BINARY_DIR}/roots/${name})
  file(MAKE_DIRECTORY ${root})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/${name} SYMBOLIC)

  add_library(${target} OBJECT)
  espalier_add_sources(${target} ${arg_SOURCES})
  if(arg_TORCH_SOURCES)
    espalier_use_torch(${target} ${arg_TORCH_SOURCES})
  endif()
  list(TRANSFORM arg_DEPENDS PREPEND espalier_)
  target_include_directories(${target} PUBLIC ${root} ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(${target} PUBLIC ${arg_DEPENDS} PRIVATE ${arg_LIBRARIES})
  target_link_libraries(espalier PRIVATE ${target} ${arg_LIBRARIES})
endfunction()

# An encoder plugin, which sees only the public headers. It is built where libespalier looks.
function(espalier_add_encoder name)
  add_library(${name} MODULE)
  espalier_use_torch(${name} ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(${name} PRIVATE espalier)
  set_target_properties(${name} PROPERTIES
    PREFIX ""
    DEFINE_SYMBOL ""
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/espalier/plugins)
endfunction()

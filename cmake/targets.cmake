# The kinds of target that the project is made of.

# `runtime` is all that parsing needs, and `program` adds all that needs libtorch.
add_custom_target(native_encoders)
add_custom_target(encoders)
add_custom_target(runtime)
add_custom_target(program)
add_dependencies(encoders native_encoders)
add_dependencies(runtime native_encoders)
add_dependencies(program runtime encoders)

# Adds the files named after `target` to it, and compiles those of one folder as one. Most of a
# compilation goes on the templates of the standard library, JSON and GoogleTest, which are so paid for once.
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
if(ESPALIER_WITH_TORCH)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/empty.cpp CONTENT "")
  add_library(espalier_torch_headers OBJECT ${PROJECT_BINARY_DIR}/empty.cpp)
  target_link_libraries(espalier_torch_headers PRIVATE torch)
  target_precompile_headers(espalier_torch_headers PRIVATE <torch/nn.h> <torch/utils.h>)
endif()

# Adds the files named after `target` to it, and compiles them as one, with those headers preloaded.
function(espalier_use_torch target)
  target_sources(${target} PRIVATE ${ARGN})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${ESPALIER_UNITY} UNITY_BUILD_MODE GROUP)
  set_source_files_properties(${ARGN} PROPERTIES UNITY_GROUP torch)
  target_link_libraries(${target} PRIVATE torch)
  target_precompile_headers(${target} REUSE_FROM espalier_torch_headers)
endfunction()

# One folder of the two libraries. It can include the headers of the folders in DEPENDS and no
# others: each folder's include root holds only a link to that folder.
#
#   SOURCES                go into libespalier, and cannot see libtorch's headers
#   TORCH_SOURCES          go into libespalier_torch, and include those headers
#   TORCH_LIBRARY_SOURCES  go there too, since only it has a use for them
#   UNIT                   in a build of the runtime alone, which is for use rather than for editing,
#                          the folders of one unit are compiled as one, in under half the time
function(espalier_add_folder name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" UNIT
                        "SOURCES;TORCH_SOURCES;TORCH_LIBRARY_SOURCES;DEPENDS;LIBRARIES")
  set(headers espalier_${name})
  set(root ${PROJECT_BINARY_DIR}/roots/${name})
  file(MAKE_DIRECTORY ${root})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/${name} SYMBOLIC)
  list(TRANSFORM arg_DEPENDS PREPEND espalier_)
  add_library(${headers} INTERFACE)
  target_include_directories(${headers} INTERFACE ${root} ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(${headers} INTERFACE ${arg_DEPENDS})

  if(arg_SOURCES AND arg_UNIT AND ESPALIER_UNITY AND NOT ESPALIER_WITH_TORCH)
    target_sources(espalier PRIVATE ${arg_SOURCES})
    set_source_files_properties(${arg_SOURCES} TARGET_DIRECTORY espalier
                                PROPERTIES UNITY_GROUP ${arg_UNIT})
    set_target_properties(espalier PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    target_link_libraries(espalier PRIVATE ${headers} ${arg_LIBRARIES})
  elseif(arg_SOURCES)
    add_library(${headers}_objects OBJECT)
    espalier_add_sources(${headers}_objects ${arg_SOURCES})
    target_link_libraries(${headers}_objects PRIVATE ${headers} ${arg_LIBRARIES})
    target_link_libraries(espalier PRIVATE ${headers}_objects ${arg_LIBRARIES})
  endif()
  if((arg_TORCH_SOURCES OR arg_TORCH_LIBRARY_SOURCES) AND ESPALIER_WITH_TORCH)
    add_library(${headers}_torch_objects OBJECT)
    espalier_add_sources(${headers}_torch_objects ${arg_TORCH_LIBRARY_SOURCES})
    if(arg_TORCH_SOURCES)
      espalier_use_torch(${headers}_torch_objects ${arg_TORCH_SOURCES})
    endif()
    target_link_libraries(${headers}_torch_objects PRIVATE ${headers} ${arg_LIBRARIES})
    target_link_libraries(espalier_torch PRIVATE ${headers}_torch_objects ${arg_LIBRARIES})
  endif()
endfunction()

# One library of a plugin, which sees only the public headers. It is built where libespalier looks.
function(espalier_add_plugin_library target)
  add_library(${target} MODULE)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(${target} PRIVATE espalier)
  set_target_properties(${target} PROPERTIES
    PREFIX ""
    DEFINE_SYMBOL ""
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/espalier/plugins)
endfunction()

# NAME.so, on libtorch.
function(espalier_add_encoder name)
  espalier_add_plugin_library(${name})
  espalier_use_torch(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE espalier_torch)
endfunction()

# NAME.native.so, compiled as one.
function(espalier_add_native_encoder name)
  espalier_add_plugin_library(${name}.native)
  target_sources(${name}.native PRIVATE ${ARGN})
  set_target_properties(${name}.native PROPERTIES UNITY_BUILD ${ESPALIER_UNITY})
endfunction()

if(POLICY CMP0207)
  cmake_policy(SET CMP0207 NEW)
endif()

# As install(), into `component` and into `parsing`, which is installed only when it is asked for.
function(espalier_install component)
  install(${ARGN} COMPONENT ${component})
  install(${ARGN} COMPONENT parsing EXCLUDE_FROM_ALL)
endfunction()

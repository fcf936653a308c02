# The two kinds of target that the project is made of.

# What `./dev run` needs: the program and the encoders that it loads.
add_custom_target(program)
add_custom_target(encoders)
add_dependencies(program encoders)

# libtorch's headers take longer to parse than any of our files, so they are parsed once.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/empty.cpp CONTENT "")
add_library(espalier_torch_headers OBJECT ${PROJECT_BINARY_DIR}/empty.cpp)
target_link_libraries(espalier_torch_headers PRIVATE torch)
target_precompile_headers(espalier_torch_headers PRIVATE <torch/nn.h> <torch/utils.h>)

# Compiles the files named after `target`, and no others of it, with those headers preloaded.
# Even so each compilation pays for libtorch's templates, so the files are compiled as one,
# except for clang-tidy, which must find each file among the compile commands.
function(espalier_use_torch target)
  get_target_property(plain ${target} SOURCES)
  if(plain)
    set_source_files_properties(${plain} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
  endif()
  target_sources(${target} PRIVATE ${ARGN})
  if(NOT CMAKE_EXPORT_COMPILE_COMMANDS)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    set_source_files_properties(${ARGN} PROPERTIES UNITY_GROUP torch)
  endif()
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

  add_library(${target} OBJECT ${arg_SOURCES})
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

espalier_add_folder(plugins UNIT parsing
  SOURCES blame.cpp descriptor.cpp installation.cpp options.cpp plugin.cpp registry.cpp
          torch_library.cpp
  TORCH_SOURCES torch/torch_plugin.cpp
  DEPENDS io
  LIBRARIES ${CMAKE_DL_LIBS} fmt::fmt)
configure_file(build_features.h.in include/plugins/build_features.h @ONLY)
target_include_directories(espalier_plugins INTERFACE ${CMAKE_CURRENT_BINARY_DIR}/include)

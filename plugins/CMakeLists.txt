espalier_add_folder(plugins
  SOURCES installation.cpp options.cpp registry.cpp
  TORCH_SOURCES plugin.cpp
  DEPENDS ontology
  LIBRARIES ${CMAKE_DL_LIBS})

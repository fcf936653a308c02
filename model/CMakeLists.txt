espalier_add_folder(model UNIT parsing
  SOURCES model_info.cpp safetensors.cpp settings.cpp tensor_file.cpp
  DEPENDS records pretrained plugins
  LIBRARIES ${XXHASH_LIBRARY})

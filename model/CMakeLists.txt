espalier_add_folder(model UNIT parsing
  SOURCES model_info.cpp safetensors.cpp tensor_file.cpp upgrade.cpp
  DEPENDS records pretrained plugins
  LIBRARIES ${XXHASH_LIBRARY})

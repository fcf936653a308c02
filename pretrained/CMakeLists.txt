espalier_add_folder(pretrained
  SOURCES byte_pairs.cpp hugging_face.cpp spec.cpp word_pieces.cpp
  TORCH_SOURCES language_model.cpp weight_names.cpp
  DEPENDS corpus layers
  LIBRARIES ICU::uc re2::re2)

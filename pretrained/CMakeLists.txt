espalier_add_folder(pretrained
  SOURCES byte_pairs.cpp hugging_face.cpp spec.cpp word_pieces.cpp
  TORCH_SOURCES torch/language_model.cpp torch/weight_names.cpp
  DEPENDS text layers
  LIBRARIES ICU::uc re2::re2)

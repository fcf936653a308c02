espalier_add_folder(pretrained UNIT parsing
  SOURCES byte_pairs.cpp native_model.cpp spec.cpp subword_batch.cpp unigram.cpp
          word_pieces.cpp
  TORCH_SOURCES torch/language_model.cpp torch/weight_names.cpp
  TORCH_LIBRARY_SOURCES hugging_face.cpp
  DEPENDS text layers
  LIBRARIES ICU::uc re2::re2)

espalier_add_folder(decoder
  SOURCES search.cpp
  TORCH_SOURCES cpu/tuned_scorer.cpp network.cpp tensor_scorer.cpp
  DEPENDS grammar layers
  LIBRARIES hwy::hwy)

espalier_add_folder(layers
  SOURCES kernels.cpp packed_linear.cpp
  TORCH_SOURCES attention.cpp bilstm.cpp linear.cpp
  DEPENDS ontology
  LIBRARIES hwy::hwy)

espalier_add_folder(tensor
  TORCH_SOURCES adapters.cpp device_encoder.cpp device_first_stage.cpp device_searcher.cpp loss.cpp
                model.cpp padding.cpp plugin_check.cpp searchers.cpp state_dict.cpp
  DEPENDS corpus engine
  LIBRARIES hwy::hwy)

espalier_add_folder(training
  TORCH_SOURCES first_weights.cpp learner.cpp loss.cpp optimizer.cpp plugin_check.cpp
                backends/adapters.cpp backends/device_searcher.cpp backends/searchers.cpp
                backends/tensor_searcher.cpp modules/model.cpp modules/padding.cpp
                modules/state_dict.cpp
  TORCH_LIBRARY_SOURCES checkpoint.cpp entry_points.cpp fingerprint.cpp rows.cpp selection.cpp
                        start.cpp trainer.cpp training_data.cpp augment/compose.cpp
                        augment/connectives.cpp augment/edit.cpp augment/made_lists.cpp
                        augment/sample.cpp augment/speech.cpp augment/swap.cpp
  DEPENDS corpus engine
  LIBRARIES hwy::hwy)

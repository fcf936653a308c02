espalier_add_folder(training
  SOURCES checkpoint.cpp selection.cpp start.cpp trainer.cpp training_data.cpp augment/compose.cpp
          augment/connectives.cpp augment/sample.cpp augment/swap.cpp
  TORCH_SOURCES first_weights.cpp learner.cpp loss.cpp optimizer.cpp plugin_check.cpp
                modules/loaded_model.cpp modules/model.cpp modules/state_dict.cpp
                modules/token_batch.cpp
  DEPENDS corpus engine)

espalier_add_folder(training UNIT templates
  SOURCES config.cpp
  TORCH_SOURCES boundary_learner.cpp draft_network.cpp initial_weights.cpp learner.cpp
                optimizer.cpp pretrained_source.cpp similar_words.cpp thread_sharing.cpp
                weight_average.cpp
  TORCH_LIBRARY_SOURCES boundary_rows.cpp checkpoint.cpp cross_validation.cpp earlier_model.cpp
                        early_exit.cpp entry_points.cpp finishing.cpp held_out.cpp judged_rows.cpp
                        known_words.cpp plan.cpp preview.cpp recipe.cpp rows.cpp selection.cpp
                        setup.cpp synthetic_sources.cpp teacher.cpp trainer.cpp
                        training_data.cpp vocabulary.cpp
  DEPENDS augment evaluation tensor
  LIBRARIES hwy::hwy ICU::uc)

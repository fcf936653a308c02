espalier_add_folder(engine
  SOURCES checkpoint.cpp inference.cpp model_info.cpp parser.cpp pipeline.cpp requests.cpp
          result_record.cpp safetensors.cpp selection.cpp settings.cpp start.cpp tensor_file.cpp
          trainer.cpp training_data.cpp
  TORCH_SOURCES blobs.cpp first_weights.cpp learner.cpp loaded_model.cpp loss.cpp model.cpp
                optimizer.cpp plugin_check.cpp searcher.cpp token_batch.cpp
  DEPENDS corpus decoder plugins pretrained
  LIBRARIES Threads::Threads ${XXHASH_LIBRARY})

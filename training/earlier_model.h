#pragma once

#include <string>
#include <vector>

#include "model/model_info.h"
#include "plugins/registry.h"
#include "records/record.h"
#include "training/trainer.h"

// What --init takes over from the model that it names.
namespace espalier {

/// A model that training goes on from.
struct EarlierModel {
  ModelInfo info;
  StoredTensors weights;

  /// Whether it lends only its weights and its words, and not its ontology.
  bool is_base() const { return info.options.flag("base"); }
};

/// Loads `options.init`. `info` becomes the new model's, but for its ontology. Its tokeniser may
/// become the `latest`. Throws Error and its kinds.
EarlierModel load_earlier(const TrainingOptions& options, const Registry& registry,
                          TokenizerVersion latest, ModelInfo& info);

/// The rows that `info` has kept, less those that its ontology has lost or `fresh` labels anew.
std::vector<Record> rows_to_rehearse(const ModelInfo& info, const std::vector<Record>& fresh);

/// `info`'s counts, with those of `earlier` added wherever its items are still there.
std::vector<LabelCount> summed_counts(const ModelInfo& earlier, const ModelInfo& info);

/// What the ontology has gained and lost, and what is rehearsed.
std::vector<std::string> growth_messages(const ModelInfo& earlier, const ModelInfo& info,
                                         std::size_t rehearsed);

}  // namespace espalier

#pragma once

#include <string>
#include <vector>

#include "model/model_info.h"
#include "records/record.h"

// What --init takes over from the model that it names.
namespace espalier {

/// A model that training goes on from.
struct EarlierModel {
  ModelInfo info;
  StoredTensors weights;

  /// Whether it lends only its weights and its words, and not its ontology.
  bool is_base() const { return info.options.flag("base"); }

  /// Throws Error and its kinds.
  static EarlierModel load(const std::filesystem::path& path);

  /// The information that a model with `options` starts from. This one takes its sizes, so that a
  /// change to one is found out as the weights load. Throws Error.
  ModelInfo hand_over(const Options& options);
};

/// The rows that `info` has kept, less those that its ontology has lost or `fresh` labels anew.
std::vector<Record> rows_to_rehearse(const ModelInfo& info, const std::vector<Record>& fresh);

/// `info`'s counts, with those of `earlier` added wherever its items are still there.
std::vector<LabelCount> summed_counts(const ModelInfo& earlier, const ModelInfo& info);

/// What the ontology has gained and lost, and what is rehearsed.
std::vector<std::string> growth_messages(const ModelInfo& earlier, const ModelInfo& info,
                                         std::size_t rehearsed);

}  // namespace espalier

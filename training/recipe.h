#pragma once

#include <string>
#include <vector>

#include "model/model_info.h"
#include "records/record.h"
#include "training/config.h"
#include "training/teacher.h"
#include "training/trainer.h"

namespace espalier {

/// With fewer rows than this, a first stage is seldom sure and right enough to answer by itself.
inline constexpr std::size_t fewest_rows_to_draft = 30'000;

/// All that the recipe goes by.
struct DataProfile {
  /// Labelled by the user, or by a teacher who is sure enough.
  std::size_t rows = 0;
  std::size_t templates = 0;
  int rows_per_template = 0;
  /// The entries and synonyms of the lists that templates may draw from.
  std::size_t list_forms = 0;
  /// The rows of an epoch, other than synthetic and joined ones.
  std::size_t epoch_size = 0;
  /// Whether rows are to be cut into requests, and each of those kept once.
  bool repeats = false;
  /// Whether they are messages to be sorted, as a help desk gets, rather than commands.
  bool messages = false;
  bool has_teacher = false;
  /// As declared, and some texts to tell it by.
  std::string language = {};
  std::vector<std::string> sample = {};
};

/// A setting among those of the `user` also settles how the data is counted. Throws Error.
DataProfile profile_of(const std::vector<Record>& rows, const TeacherLabels& taught,
                       const TrainingOptions& options, const Options& user);

/// Why the bundled `base` does not suit `data`, or nothing if it does.
std::string why_not_base(const DataProfile& data, const ModelInfo& base);

/// The share of the rows, and of the templates, to hold out when there are so many rows.
inline double held_out_share(std::size_t rows) {
  return rows < 100 ? 0.2 : 0.1;
}

/// `config`, with the settings that suit `data`.
TrainingConfig follow_recipe(TrainingConfig config, const DataProfile& data, bool from_base);

}  // namespace espalier

#pragma once

#include <filesystem>
#include <vector>

#include "decoder/gpu.h"
#include "engine/engine.h"
#include "evaluation/accuracy.h"
#include "model/model_info.h"
#include "records/record.h"
#include "training/config.h"

namespace espalier {

/// The rows that training chooses weights, a STOP penalty and the calibration by.
class DevSet {
 public:
  /// Keeps the rows that the option `select_on` asks for. The rest is as Engine takes it.
  DevSet(std::vector<Record> records, const TrainingConfig& config,
         std::vector<std::filesystem::path> plugins, const cuda::Accelerator* accelerator);

  bool empty() const { return records_.empty(); }
  const std::vector<Record>& rows() const { return records_; }

  /// Exact frames in percent, by greedy search.
  double accuracy(const ModelInfo& info, const StoredTensors& weights) const;

  /// Gives `info` the mildest STOP penalty that does best at the default beam, and returns the
  /// exact frames with it.
  Tally tune_stop_penalty(ModelInfo& info, const StoredTensors& weights) const;

  /// A parser as those above run it.
  Engine engine(const ModelInfo& info, const StoredTensors& weights,
                int beam = ParserOptions().beam) const;

 private:
  std::vector<Record> records_;
  float harshest_penalty_ = -8;
  std::vector<std::filesystem::path> plugins_;
  const cuda::Accelerator* accelerator_;
};

}  // namespace espalier

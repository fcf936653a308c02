#include "training/selection.h"

#include "records/row_request.h"

namespace espalier {
namespace {

/// On fewer rows, a STOP penalty would gain by chance.
constexpr std::size_t fewest_to_tune_on = 10;

struct Marking {
  std::size_t right = 0;
  /// The rows that got the empty frame. They are not counted in `right`.
  std::vector<Record> unanswered;

  std::size_t all_right() const {
    return right + std::ranges::count_if(unanswered,
                                         [](const Record& record) { return record.frame.empty(); });
  }
};

Marking mark(const std::vector<Record>& records, const Engine& engine) {
  Marking marking;
  for (std::size_t index = 0; const Outcome& outcome : engine.parse(requests_of(records))) {
    const Record& record = records[index++];
    if (const auto* parse = std::get_if<Parse>(&outcome);
        parse != nullptr && parse->frame.empty()) {
      marking.unanswered.push_back(record);
    } else if (parse != nullptr && is_right(record, parse->frame)) {
      ++marking.right;
    }
  }
  return marking;
}

}  // namespace

DevSet::DevSet(std::vector<Record> records, const TrainingConfig& config,
               std::vector<std::filesystem::path> plugins, const cuda::Accelerator* accelerator)
    : records_(std::move(records)), plugins_(std::move(plugins)), accelerator_(accelerator) {
  if (config.selects_in_scope) {
    std::erase_if(records_, [](const Record& record) { return record.frame.empty(); });
  } else if (config.augment.speech > 0) {
    // Dev may have no negated command to show what a harsher one would cost.
    harshest_penalty_ = -1;
  }
}

Engine DevSet::engine(const ModelInfo& info, const StoredTensors& weights, int beam) const {
  return {info, weights, {.beam = beam, .plugins = plugins_}, {accelerator_}};
}

double DevSet::accuracy(const ModelInfo& info, const StoredTensors& weights) const {
  return Tally{mark(records_, engine(info, weights, 1)).all_right(), records_.size()}.percent();
}

Tally DevSet::tune_stop_penalty(ModelInfo& info, const StoredTensors& weights) const {
  ModelInfo trial = info;
  Tally best{0, records_.size()};
  info.stop_penalty = 0;
  // A harsher penalty changes only the rows that are still getting the empty frame.
  Marking marking{0, records_};
  for (const float penalty : {0.0F, -0.5F, -1.0F, -2.0F, -4.0F, -8.0F}) {
    if (penalty < harshest_penalty_ || (penalty < 0 && records_.size() < fewest_to_tune_on)) {
      break;
    }
    trial.stop_penalty = penalty;
    Marking changed = mark(marking.unanswered, engine(trial, weights));
    marking = {marking.right + changed.right, std::move(changed.unanswered)};
    if (marking.all_right() > best.right) {
      best.right = marking.all_right();
      info.stop_penalty = penalty;
    }
  }
  return best;
}

}  // namespace espalier

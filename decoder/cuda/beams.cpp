#include "decoder/cuda/beams.h"

#include "decoder/cuda/packed_tables.h"

namespace espalier::cuda {

Beams::Beams(const Accelerator& accelerator, const SearchOptions& options,
             const ClueBonuses& bonuses, int utterances, int actions, int steps)
    : accelerator_(accelerator),
      options_(options),
      utterances_(utterances),
      actions_(actions),
      bonuses_(1, accelerator.device()),
      masks_(utterances, accelerator.device()),
      live_(utterances, accelerator.device()),
      beams_(utterances * options.beam, accelerator.device()),
      branches_(std::int64_t{actions} * utterances * options.beam, accelerator.device()),
      trail_(std::int64_t{steps} * utterances * options.beam, accelerator.device()),
      finished_(utterances * options.n_best, accelerator.device()),
      empty_probability_(utterances, accelerator.device()),
      step_inputs_(utterances * options.beam, accelerator.device()),
      parents_(utterances * options.beam, accelerator.device()) {
  bonuses_.fill(bonuses);
}

void Beams::start(std::span<const Masks> masks) {
  count_ = static_cast<int>(masks.size());
  space_ = masks.front().choice.grammar.actions;

  const PackedTables packed(masks);
  auto& tables = tables_.emplace(std::ssize(packed.bytes()), accelerator_.device());
  tables.write(packed.bytes());
  masks_.write(packed.masks_at(tables.data()));

  live_.as_integers().zero_().slice(0, 0, count_).fill_(1);
  parents_.as_integers().zero_();
  beams_.fill({});
  finished_.fill({});
  step_inputs_.fill({});
}

torch::Tensor Beams::step_inputs() const {
  return step_inputs_.as_integers().view({utterances_, options_.beam, -1});
}

torch::Tensor Beams::parents() const {
  return parents_.as_integers().flatten();
}

void Beams::step(const Scores& scores) const {
  const auto as_floats = [&](const torch::Tensor& tensor, int columns) {
    TORCH_INTERNAL_ASSERT(tensor.sizes().equals({utterances_, options_.beam, columns}));
    return tensor.to(torch::kFloat).contiguous();
  };
  // These may be freed before the kernel runs, since only later work on its stream can reuse them.
  const auto logits = as_floats(scores.logits, actions_);
  const auto gates = as_floats(scores.gates, gate_count);
  accelerator_.launch({.options = options_,
                       .utterances = utterances_,
                       .actions = actions_,
                       .bonuses = bonuses_.data(),
                       .masks = masks_.data(),
                       .logits = logits.const_data_ptr<float>(),
                       .gates = gates.const_data_ptr<float>(),
                       .live = live_.data(),
                       .beams = beams_.data(),
                       .branches = branches_.data(),
                       .trail = trail_.data(),
                       .finished = finished_.data(),
                       .empty_probability = empty_probability_.data(),
                       .step_inputs = step_inputs_.data(),
                       .parents = parents_.data()});
}

bool Beams::done() const {
  return !live_.as_integers().any().item<bool>();
}

std::vector<SearchResult> Beams::results(int steps) const {
  const std::vector<Link> trail = trail_.read(std::int64_t{steps} * utterances_ * options_.beam);
  const std::vector<Finished> finished = finished_.read(count_ * options_.n_best);
  std::vector<SearchResult> results;
  results.reserve(count_);
  for (const float empty_probability : empty_probability_.read(count_)) {
    const auto n_best =
        std::span(finished).subspan(results.size() * options_.n_best, options_.n_best);
    results.push_back({trace(n_best, trail, space_), empty_probability});
  }
  return results;
}

}  // namespace espalier::cuda

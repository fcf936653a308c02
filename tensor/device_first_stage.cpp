#include "tensor/device_first_stage.h"

#include "decoder/cuda/packed_tables.h"
#include "tensor/state_dict.h"

namespace espalier {
namespace {

using cuda::DeviceArray;
using cuda::DeviceMemory;

DeviceMemory::LinearPart linear_part(const StoredTensors& weights, const std::string& name) {
  return {as_floats(weights.at(name + ".weight")), as_floats(weights.at(name + ".bias"))};
}

cuda::TaggerView tagger_view(const StoredTensors& weights, DeviceMemory& memory) {
  std::vector outputs = {linear_part(weights, "output")};
  if (weights.contains("dressing.weight")) {
    outputs.push_back(linear_part(weights, "dressing"));
  }
  const auto evidence = weights.find("evidence.weight");
  return {.table = memory.rows(as_floats(weights.at("embedding.weight"))),
          .rows_per_token = BoundaryLayout::features_per_token,
          .evidence =
              evidence == weights.end() ? cuda::Rows() : memory.rows(as_floats(evidence->second)),
          .lstm = memory.bilstm(
              [&](const std::string& name) { return linear_part(weights, "lstm." + name); }),
          .output = memory.linear(outputs)};
}

cuda::DrafterView drafter_view(const ModelInfo& info, const StoredTensors& weights,
                               DeviceMemory& memory) {
  const std::string prefix = std::string(Drafter::prefix) + '.';
  const auto stored = [&](const std::string& name) { return as_floats(weights.at(prefix + name)); };
  const auto linear = [&](const std::string& name) {
    return memory.linear(std::vector{linear_part(weights, prefix + name)});
  };
  const auto scores = [&](const std::string& name) {
    return cuda::DrafterView::Scores{memory.rows(stored(name + ".weight")),
                                     memory.numbers(stored(name + ".bias"))};
  };
  cuda::DrafterView view{.layout = {Inventory(info.ontology, info.values).actions()},
                         .width = static_cast<int>(stored("places.weight").size(1)),
                         .request = linear("request"),
                         .token = linear("token"),
                         .next = linear("next"),
                         .places = memory.rows(stored("places.weight")),
                         .previous = memory.rows(stored("previous.weight")),
                         .intents = memory.rows(stored("intents.weight")),
                         .tags = scores("tags"),
                         .implied = scores("implied")};
  const torch::Tensor bonuses = stored("clue_bonuses.weight");
  std::copy_n(bonuses.const_data_ptr<float>(), clue_count, &view.bonuses.by_clue[0]);
  return view;
}

/// The most values that any intent could imply, under any of `all`.
int most_implied(std::span<const Masks> all) {
  int most = 0;
  for (const IntentRow* seen = nullptr; const auto& [support, choice] : all) {
    const ActionSpace& actions = support.grammar.actions;
    const bool is_new = std::exchange(seen, support.grammar.intents) != support.grammar.intents;
    for (int intent = 0; is_new && intent < actions.first_slot - actions.first_intent; ++intent) {
      int count = 0;
      DraftChoices(support, IntentId{intent}).for_each_implied([&](SlotId, ValueId) { ++count; });
      most = std::max(most, count);
    }
  }
  return most;
}

/// The tagger's, which hold their turn at the device's memory for as long as they are there.
struct StatesOnDevice {
  std::shared_lock<std::shared_mutex> turn;
  torch::Tensor states = {};
};

class DeviceFirstStage final : public FirstStageNetwork {
 public:
  DeviceFirstStage(const cuda::Accelerator& accelerator, MemoryGate& gate, const ModelInfo& info,
                   const StoredTensors& weights, bool bf16)
      : accelerator_(accelerator),
        gate_(gate),
        device_(accelerator.device()),
        memory_(device_, bf16),
        tagger_(tagger_view(weights, memory_)),
        drafter_(info.has_drafts() ? drafter_view(info, weights, memory_) : cuda::DrafterView()) {}

  /// The states stay on the device.
  TaggedTokens tag(const TaggerInput& input) const override {
    const auto tokens = static_cast<int>(input.evidence.size());
    const int outputs = tagger_.output.outputs;
    const auto kept = std::make_shared<StatesOnDevice>(gate_.beside_others());
    torch::Tensor& states = kept->states;
    std::vector<float> logits;
    accelerator_.in_lane([&] {
      DeviceMemory memory(device_);
      states = torch::empty({tokens, tagger_.output.inputs}, device_);
      const DeviceArray<float> found(std::int64_t{tokens} * outputs, device_);
      accelerator_.launch(cuda::TaggerKernel{
          .weights = tagger_,
          .groups = {static_cast<int>(input.texts.size())},
          .texts = memory.send(input.texts),
          .ids = memory.send(input.ids),
          .evidence = memory.send(input.evidence),
          .states = memory.rows(states),
          .logits = {found.data(), outputs},
          .gates = memory.scratch(tokens, tagger_.lstm.gate_columns()),
          .carried = memory.scratch(std::ssize(input.texts), tagger_.lstm.carried_columns())});
      accelerator_.wait();
      logits = found.read();
    });
    const native::ConstMatrix all{logits.data(), tokens, outputs};
    return {kept, all.column_block(0, boundary_tag_count),
            outputs > boundary_tag_count ? all.column_block(boundary_tag_count, 1)
                                         : native::ConstMatrix()};
  }

  DraftScores draft(const TaggedTokens& tagged, const DraftInputs& inputs,
                    float least) const override {
    const torch::Tensor& states =
        std::any_cast<const std::shared_ptr<StatesOnDevice>&>(tagged.states)->states;
    const std::int64_t count = std::ssize(inputs.rows);
    const std::int64_t tokens = states.size(0);
    const cuda::PackedTables tables(inputs.masks);
    const int values = most_implied(inputs.masks);
    DraftScores scores;
    accelerator_.in_lane([&] {
      DeviceMemory memory(device_);
      const DeviceArray<DraftedIntents> drafts(count, device_);
      const DeviceArray<DraftChoice> tags(most_drafted_intents * tokens, device_);
      const DeviceArray<float> implied(count * most_drafted_intents * values, device_);
      accelerator_.launch(
          cuda::DraftKernel{.weights = drafter_,
                            .groups = {static_cast<int>(count)},
                            .requests = memory.send(inputs.rows),
                            .masks = tables.send(memory),
                            .states = memory.rows(states),
                            .token_count = static_cast<int>(tokens),
                            .most_implied = values,
                            .least = least,
                            .drafts = drafts.data(),
                            .tags = tags.data(),
                            .implied = implied.data(),
                            .tokens = memory.scratch(tokens, drafter_.width),
                            .wholes = memory.scratch(count, drafter_.width),
                            .contexts = memory.scratch(count, drafter_.width),
                            .hidden = memory.scratch(count, drafter_.width),
                            .logits = memory.scratch(count, drafter_.next.outputs)});
      accelerator_.wait();
      scores = {drafts.read(), tags.read(), implied.read()};
    });
    return scores;
  }

 private:
  const cuda::Accelerator& accelerator_;
  MemoryGate& gate_;
  torch::Device device_;
  DeviceMemory memory_;
  cuda::TaggerView tagger_;
  cuda::DrafterView drafter_;
};

}  // namespace

std::unique_ptr<const FirstStageNetwork> make_device_first_stage(
    const cuda::Accelerator& accelerator, MemoryGate& gate, const ModelInfo& info,
    const StoredTensors& weights, bool bf16) {
  return std::make_unique<DeviceFirstStage>(accelerator, gate, info, weights, bf16);
}

}  // namespace espalier

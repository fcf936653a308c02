#include "engine/first_stage_network.h"

namespace espalier {
namespace {

class CpuFirstStage final : public FirstStageNetwork {
 public:
  CpuFirstStage(const ModelInfo& info, const BoundaryLayout& layout, const native::Weights& weights,
                const StoredTensors& stored)
      : tagger_(layout, weights, stored) {
    if (info.has_drafts()) {
      drafter_ =
          std::make_unique<Drafter>(Inventory(info.ontology, info.values),
                                    weights / std::string(Drafter::prefix), 2 * layout.width);
    }
    weights.check_all_read();
  }

  TaggedTokens tag(const TaggerInput& input) const override { return tagger_.score(input); }

  DraftScores draft(const TaggedTokens& tagged, const DraftInputs& inputs,
                    float least) const override {
    return drafter_->score(std::any_cast<const native::Tensor&>(tagged.states), inputs, least);
  }

 private:
  BoundaryTagger tagger_;
  std::unique_ptr<const Drafter> drafter_;
};

}  // namespace

std::unique_ptr<const FirstStageNetwork> make_cpu_first_stage(const ModelInfo& info,
                                                              const BoundaryLayout& layout,
                                                              const StoredTensors& weights,
                                                              Precision precision) {
  return std::make_unique<CpuFirstStage>(info, layout, view_weights(weights, precision), weights);
}

}  // namespace espalier

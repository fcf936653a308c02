#include "support/random_model.h"

#include <torch/utils.h>

#include "io/strings.h"
#include "support/random_cases.h"
#include "tensor/model.h"
#include "tensor/state_dict.h"
#include "training/boundary_learner.h"
#include "training/config.h"

namespace espalier::test {

RandomModel::RandomModel(unsigned seed, const std::string& settings, double stamina, Shape shape) {
  // A time would hold the clock, and so differ from one call to the next.
  RandomCases cases(seed, RandomCases::Values::all_but_times);
  const Registry registry;
  const Plugin& plugin = registry.find("birgat");
  const std::string all = "width=36 heads=3 affixes=50 pairs=50 boundaries=false " + settings;
  const std::vector<std::string_view> each = split(all, ' ');
  TrainingConfig config(plugin);
  config.apply(parse_settings(std::vector<std::string>(each.begin(), each.end())));
  info = {plugin.name,
          plugin.weights_version,
          config.to_options(),
          shape == Shape::nested ? cases.nested_ontology() : cases.ontology(),
          {"on", "red", "南"}};
  info.values = cases.learnt_values(info.ontology);
  info.stop_penalty = -8;
  info.common_words = seed % 3 == 0 ? std::nullopt : std::optional(CommonWords{"on"});
  info.tokenizer.version = seed % 2 == 0 ? TokenizerVersion::first : TokenizerVersion::second;

  const torch::NoGradGuard no_gradients;
  torch::manual_seed(seed);
  NamedTensors tensors = state_of(Model(info, registry));
  if (info.has_boundary_tagger()) {
    tensors.merge(BoundaryLearner(info, {}, torch::kCPU).weights());
  }
  for (const auto& [name, weight] : tensors) {
    weight.add_(torch::randn_like(weight), 0.2);  // Many start at 0 or 1, which would hide them.
  }
  tensors.at("decoder.gate.bias")[number(Gate::generate)].sub_(stamina);
  weights = store(tensors);

  for (int text = 0; text < 12; ++text) {
    texts.push_back(cases.utterance(text < 10 ? 8 : 40));
  }
}

}  // namespace espalier::test

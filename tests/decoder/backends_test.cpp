#include <gtest/gtest.h>
#include <torch/utils.h>
#include <cmath>

#include "decoder/cpu/tuned_scorer.h"
#include "decoder/tensor_scorer.h"
#include "engine/blobs.h"
#include "engine/inference.h"
#include "engine/model.h"
#include "engine/settings.h"
#include "grammar/validator.h"
#include "ontology/names.h"
#include "support/random_cases.h"

namespace espalier::test {
namespace {

/// The most that the back ends' log-probabilities may differ by.
constexpr double tolerance = 1e-4;

/// The parameter is BiRGAT's settings. Each test gets random ontologies and random weights.
class Backends : public testing::TestWithParam<const char*> {
 protected:
  struct Case {
    ModelInfo info;
    Blobs weights;
    std::vector<std::string> texts;
  };

  Case make_case(unsigned seed) const {
    RandomCases cases(seed);
    const Plugin& plugin = registry.find("birgat");
    Case made{{plugin.name,
               plugin.weights_version,
               preset_options(plugin, "fast"),
               cases.ontology(),
               {"on", "red", "南"}}};
    made.info.values = cases.learnt_values(made.info.ontology);
    made.info.stop_penalty = -8;
    const std::string settings = std::string("width=36 heads=3 affixes=50 pairs=50 ") + GetParam();
    for (const std::string_view setting : split(settings, ' ')) {
      apply_setting(setting, made.info.options);
    }
    torch::manual_seed(seed);
    const NamedTensors weights = state_of(Model(made.info, registry));
    for (const auto& [name, weight] : weights) {
      weight.add_(torch::randn_like(weight), 0.2);  // Many start at 0 or 1, which would hide them.
    }
    weights.at("decoder.gate.bias")[number(Gate::generate)].sub_(3);  // Walks go on for a while.
    made.weights = store(weights);
    for (int text = 0; text < 12; ++text) {
      made.texts.push_back(cases.utterance(text < 10 ? 8 : 40));
    }
    return made;
  }

  const Registry registry;

 private:
  torch::NoGradGuard no_gradients_;
};

/// A model that has read a batch.
struct Reader {
  Reader(const ModelInfo& info, const Blobs& weights, const Registry& registry,
         std::span<const Utterance* const> batch, bool tuned)
      : model(info, registry) {
    restore(weights, state_of(model));
    model.eval();
    if (tuned) {
      layers::tune(model);
    }
    const TokenBatch tokens = model.tokenize(batch);
    const Memory memory = model.encode(tokens, model.prepare());
    evidence = model.network().read(model.network().fixed_vectors(memory.items), memory.tokens,
                                    tokens.lengths, memory.items);
    scorer = (tuned ? cpu::make_tuned_scorer : make_tensor_scorer)(model.network(), evidence);
  }

  Model model;
  Evidence evidence;
  std::unique_ptr<Scorer> scorer;
};

/// Puts every question to both scorers.
struct Comparison final : Scorer {
  Comparison(Scorer& one, Scorer& other) : first(one), second(other) {}

  void score(std::span<const Query> queries, std::span<const Action> legal,
             std::span<float> log_probs) override {
    std::vector<float> others(legal.size());
    first.score(queries, legal, log_probs);
    second.score(queries, legal, others);
    for (const Query& query : queries) {
      double total = 0;
      for (int at = query.legal.first; at < query.legal.past; ++at) {
        ASSERT_NEAR(log_probs[at], others[at], tolerance);
        total += std::exp(log_probs[at]);
      }
      ASSERT_NEAR(total, 1, tolerance);
    }
    ++steps;
  }

  Scorer& first;
  Scorer& second;
  int steps = 0;
};

TEST_P(Backends, TunedScoresEqualTensorScores) {
  int deepest = 0;
  for (unsigned seed = 0; seed < 5; ++seed) {
    const Case made = make_case(seed);
    const Grammar grammar(Inventory(made.info.ontology, made.info.values), made.info.ontology);
    const std::vector<Utterance> utterances(made.texts.begin(), made.texts.end());
    std::vector<SpanTable> spans(utterances.size());
    std::vector<const Utterance*> batch;
    std::vector<Masks> masks;
    for (const Utterance& utterance : utterances) {
      const Automaton automaton =
          grammar.automaton(spans[batch.size()] = grammar.rules().match(utterance));
      masks.push_back({automaton, automaton});
      batch.push_back(&utterance);
    }
    const Reader tuned(made.info, made.weights, registry, batch, true);
    const Reader tensor(made.info, made.weights, registry, batch, false);
    Comparison comparison(*tuned.scorer, *tensor.scorer);
    search(masks, comparison, {.beam = 4, .n_best = 4, .max_steps = 24, .stop_penalty = -8});
    deepest = std::max(deepest, comparison.steps);
  }
  EXPECT_GT(deepest, NetworkImpl::reach + 1) << "no walk reached the furthest distance";
}

TEST_P(Backends, RandomWeightsGiveValidFramesWithTheSameBitsInAnyBatch) {
  for (unsigned seed = 10; seed < 20; ++seed) {
    const Case made = make_case(seed);
    const Validator validator(made.info.ontology);
    const Inference inference(made.info, made.weights, {.n_best = 5, .max_steps = 30});
    const std::vector<Outcome> together = inference.parse(made.texts);
    for (std::size_t index = 0; const std::string& text : made.texts) {
      const auto& parse = std::get<Parse>(together[index++]);
      EXPECT_EQ(std::get<Parse>(inference.parse({&text, 1})[0]), parse) << text;
      EXPECT_TRUE(validator.check(parse.frame, text).empty()) << text;
      for (const Reading& alternative : parse.alternatives) {
        EXPECT_TRUE(validator.check(alternative.frame, text).empty()) << text;
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Birgat, Backends,
                         testing::Values("cross=one-way", "cross=dual items=words lstm=false",
                                         "cross=none graph=gat", "items=learnt graph=none"));

}  // namespace
}  // namespace espalier::test

#include <gtest/gtest.h>
#include <torch/utils.h>
#include <cmath>

#include "decoder/cpu/tuned_scorer.h"
#include "decoder/torch/tensor_scorer.h"
#include "engine/checked_encoder.h"
#include "engine/engine.h"
#include "grammar/each_slot.h"
#include "grammar/validator.h"
#include "support/random_model.h"
#include "tensor/model.h"
#include "tensor/state_dict.h"

namespace espalier::test {
namespace {

/// The most that the back ends' log-probabilities may differ by.
constexpr double tolerance = 1e-4;

/// The parameter is BiRGAT's settings. Each test gets random ontologies and random weights.
class Backends : public testing::TestWithParam<std::string> {
 protected:
  const Registry registry;

 private:
  torch::NoGradGuard no_gradients_;
};

/// A model that has read a batch, on libtorch.
struct TensorReader {
  TensorReader(const RandomModel& made, const Registry& registry, Utterances batch)
      : model(made.info, registry) {
    restore(made.weights, state_of(model));
    model.eval();
    encoded = model.read(model.tokenize(batch), model.prepare());
    scorer = make_tensor_scorer(model.network(), encoded);
  }

  Model model;
  EncodedBatch encoded;
  std::unique_ptr<Scorer> scorer;
};

/// The same without it.
struct NativeReader {
  NativeReader(const RandomModel& made, const Registry& registry, Utterances batch)
      : weights(view_weights(made.weights, Precision::fp32)),
        encoder(made.info, registry.find("birgat"), weights),
        decoder(weights / "decoder", Inventory(made.info.ontology, made.info.values),
                DecoderConfig(made.info.options, 36)) {
    const native::TokenBatch tokens = encoder.tokenize(batch);
    const native::Tensor& items = encoder.shared_items();
    input = decoder_input(decoder,
                          items.rows > 0 ? action_vectors(decoder, items) : cpu::ActionVectors{},
                          encoder.encode(tokens), tokens.texts);
    scorer = make_tuned_scorer(decoder, input);
  }

  native::Weights weights;
  CheckedEncoder encoder;
  cpu::DecoderWeights decoder;
  cpu::DecoderInput input;
  std::unique_ptr<Scorer> scorer;
};

/// Puts every question to both scorers.
struct Comparison final : Scorer {
  Comparison(Scorer& one, Scorer& other) : first(one), second(other) {}

  void score(std::span<const Query> queries, std::span<const Action> legal,
             std::span<const Clue> clues, std::span<float> log_probs) override {
    std::vector<float> others(legal.size());
    first.score(queries, legal, clues, log_probs);
    second.score(queries, legal, clues, others);
    for (const Query& query : queries) {
      double total = 0;
      for (int at = query.legal.first; at < query.legal.past; ++at) {
        ASSERT_NEAR(log_probs[at], others[at], tolerance);
        total += std::exp(log_probs[at]);
      }
      ASSERT_NEAR(total, 1, tolerance);
    }
    ++steps;
    with_clues += std::ranges::count_if(clues, [](Clue clue) { return clue != Clue::none; });
  }

  Scorer& first;
  Scorer& second;
  int steps = 0;
  std::ptrdiff_t with_clues = 0;
};

TEST_P(Backends, TunedScoresEqualTensorScores) {
  int deepest = 0;
  std::ptrdiff_t with_clues = 0;
  for (unsigned seed = 0; seed < 7; ++seed) {
    const auto made =
        seed < 5 ? RandomModel(seed, GetParam()) : RandomModel::nested(seed, GetParam());
    const Grammar grammar(Inventory(made.info.ontology, made.info.values), made.info.ontology);
    const std::vector<Utterance> utterances(made.texts.begin(), made.texts.end());
    std::vector<SpanTable> spans(utterances.size());
    std::vector<MatchedText> batch;
    std::vector<Masks> masks;
    for (const Utterance& utterance : utterances) {
      const Automaton automaton =
          grammar.automaton(spans[batch.size()] = grammar.rules().match(utterance));
      masks.push_back({automaton, automaton});
      batch.push_back({&utterance, grammar.evidence(spans[batch.size()])});
    }
    const NativeReader tuned(made, registry, batch);
    const TensorReader tensor(made, registry, batch);
    Comparison comparison(*tuned.scorer, *tensor.scorer);
    search(masks, comparison, {.beam = 4, .n_best = 4, .max_steps = 24, .stop_penalty = -8});
    deepest = std::max(deepest, comparison.steps);
    with_clues += comparison.with_clues;
  }
  EXPECT_GT(with_clues, 100);
  EXPECT_GT(deepest, max_distance + 1) << "no walk reached the furthest distance";
}

TEST_P(Backends, RandomWeightsGiveValidFramesWithTheSameBitsInAnyBatch) {
  int children = 0;
  for (unsigned seed = 10; seed < 30; ++seed) {
    const auto made =
        seed < 20 ? RandomModel(seed, GetParam()) : RandomModel::nested(seed, GetParam());
    const Validator validator(made.info.ontology);
    const Engine engine(made.info, made.weights, {.n_best = 5, .max_steps = 30});
    const std::vector<Outcome> together = engine.parse(requests_for(made.texts));
    for (std::size_t index = 0; const std::string& text : made.texts) {
      const auto& parse = std::get<Parse>(together[index++]);
      EXPECT_EQ(std::get<Parse>(engine.parse(requests_for({&text, 1}))[0]), parse) << text;
      EXPECT_TRUE(validator.check(parse.frame, text).empty()) << text;
      for (const Reading& alternative : parse.alternatives) {
        EXPECT_TRUE(validator.check(alternative.frame, text).empty()) << text;
        for_each_slot(alternative.frame, [&](const Domain&, const Intent&, const Slot& slot) {
          children += slot.child ? 1 : 0;
        });
      }
    }
  }
  EXPECT_GT(children, 10);
}

INSTANTIATE_TEST_SUITE_P(Birgat, Backends, testing::ValuesIn(birgat_variants));

}  // namespace
}  // namespace espalier::test

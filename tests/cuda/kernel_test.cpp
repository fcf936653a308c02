// The search kernel against the search on the CPU, under made-up scores that round alike anywhere.

#include <deque>

#include "cuda/accelerators.h"
#include "cuda/host_run.h"
#include "decoder/cuda/beams.h"
#include "grammar/grammar.h"
#include "ontology/narrow.h"
#include "support/errors.h"
#include "support/random_cases.h"

namespace espalier::test {
namespace {

/// A model that looks only at the action before. A row's logits are distinct multiples of a gap so
/// wide that all but the highest vanish from a softmax's sum. Every log-probability is then a
/// whole number, and walks tie often and exactly.
class LadderScorer final : public Scorer {
 public:
  LadderScorer(const ActionSpace& space, int actions, RandomCases& cases)
      : logits(ladders(actions, actions, cases)),
        gates(ladders(actions, gate_count, cases)),
        space_(space) {}

  void score(std::span<const Query> queries, std::span<const Action> legal,
             std::span<const Clue> /*clues*/, std::span<float> log_probs) override {
    for (const Query& query : queries) {
      const auto logit = logits.accessor<float, 2>()[number(query.step_input.previous)];
      const auto gate = gates.accessor<float, 2>()[number(query.step_input.previous)];
      std::array<float, gate_count> peaks = {impossible, impossible, impossible};
      float top_gate = impossible;
      for (int at = query.legal.first; at < query.legal.past; ++at) {
        const int behind = number(space_.gate(legal[at]));
        peaks[behind] = std::max(peaks[behind], logit[number(legal[at])]);
        top_gate = std::max(top_gate, gate[behind]);
      }
      for (int at = query.legal.first; at < query.legal.past; ++at) {
        const int behind = number(space_.gate(legal[at]));
        log_probs[at] = (logit[number(legal[at])] - peaks[behind]) + (gate[behind] - top_gate);
      }
      const int count = query.legal.past - query.legal.first;
      forced_steps += count == 1 ? 1 : 0;
      most_legal = std::max(most_legal, count);
    }
  }

  torch::Tensor logits;
  torch::Tensor gates;
  int forced_steps = 0;
  int most_legal = 0;

 private:
  static torch::Tensor ladders(int rows, int columns, RandomCases& cases) {
    std::vector<float> rungs(static_cast<std::size_t>(rows) * columns);
    for (int at = 0; at < std::ssize(rungs); ++at) {
      const int column = at % columns;
      rungs[at] = -20.0F * static_cast<float>(column);
      std::swap(rungs[at], rungs[at - cases.below(column + 1)]);
    }
    return torch::tensor(rungs).view({rows, columns});
  }

  ActionSpace space_;
};

/// Some utterances under a random ontology, which odd seeds narrow.
struct Batch {
  static constexpr unsigned first_nested_seed = 1000;

  Batch(unsigned seed, int count, int words)
      : cases(seed),
        own(seed < first_nested_seed ? cases.ontology() : cases.nested_ontology()),
        inventory(own, cases.learnt_values(own)),
        support(inventory, own),
        choice(inventory, seed % 2 == 0 ? own : narrow(own, {own.domains[0].name})) {
    int tokens = 0;
    while (std::ssize(masks) < count) {
      const Utterance utterance(cases.utterance(words));
      masks.push_back({support.automaton(spans.emplace_back(support.rules().match(utterance))),
                       choice.automaton(spans.emplace_back(choice.rules().match(utterance)))});
      tokens = std::max(tokens, utterance.size());
    }
    scorer = std::make_unique<LadderScorer>(inventory.actions(),
                                            inventory.actions().first_copy + (2 * tokens), cases);
  }

  RandomCases cases;
  Ontology own;
  Inventory inventory;
  Grammar support;
  Grammar choice;
  std::deque<SpanTable> spans;
  std::vector<Masks> masks;
  std::unique_ptr<LadderScorer> scorer;
};

class Kernel : public OnAccelerator {
 protected:
  std::vector<std::optional<SearchResult>> search_there(const Batch& batch,
                                                        const SearchOptions& options,
                                                        int room) const {
    const auto logits = batch.scorer->logits.to(accelerator->device());
    const auto gates = batch.scorer->gates.to(accelerator->device());
    const auto actions = static_cast<int>(logits.size(1));
    const cuda::Beams beams(cuda::PackedTables(batch.masks), options, {},
                            {static_cast<int>(batch.masks.size()), group_size}, room,
                            accelerator->device());
    const cuda::SearchKernel<LadderModel> kernel{
        beams.arguments(), {actions, logits.data_ptr<float>(), gates.data_ptr<float>()}};
    if (GetParam() == "gpu") {
      EXPECT_TRUE(launch_ladder(kernel));
    } else {
      run_on_host(kernel);
    }
    return beams.read().results(batch.inventory.actions());
  }

  /// Counts what the results hold that makes them worth comparing.
  void compare(const Batch& batch, const SearchOptions& options) {
    const std::vector<SearchResult> expected = search(batch.masks, *batch.scorer, options);
    std::vector<SearchResult> found;
    for (const auto& result : search_there(batch, options, options.beam * options.max_steps)) {
      found.push_back(result.value_or(SearchResult()));
    }
    ASSERT_EQ(found.size(), expected.size());
    for (std::size_t row = 0; row < found.size(); ++row) {
      EXPECT_NEAR(found[row].empty_probability, expected[row].empty_probability, 1e-6);
      ASSERT_EQ(found[row].walks.size(), expected[row].walks.size());
      for (std::size_t place = 0; const Walk& walk : expected[row].walks) {
        ties += place > 0 && walk.probability == expected[row].walks[place - 1].probability ? 1 : 0;
        truncated += walk.truncated ? 1 : 0;
        if (const ActionSpace& actions = batch.inventory.actions(); actions.nests()) {
          children += std::ranges::count(walk.actions, actions.open());
        }
        const Walk& other = found[row].walks[place++];
        ASSERT_EQ(other.actions, walk.actions) << "row " << row << ", walk " << place;
        EXPECT_EQ(other.probability, walk.probability);
        EXPECT_EQ(other.truncated, walk.truncated);
        EXPECT_THAT(other.intent_probabilities,
                    testing::Pointwise(testing::DoubleNear(1e-6), walk.intent_probabilities));
        EXPECT_THAT(other.slot_probabilities,
                    testing::Pointwise(testing::DoubleNear(1e-6), walk.slot_probabilities));
      }
    }
    forced_steps += batch.scorer->forced_steps;
  }

  int group_size = 3;
  int ties = 0;
  int truncated = 0;
  int forced_steps = 0;
  std::ptrdiff_t children = 0;
};

TEST_P(Kernel, FindsTheCpusWalksAndBreaksTiesAlike) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    Batch batch(seed, 4, 6);
    const int beam = 1 + batch.cases.below(8);
    compare(batch, {.beam = beam,
                    .n_best = 1 + batch.cases.below(beam),
                    .max_steps = 1 + batch.cases.below(16),
                    .stop_penalty = seed % 3 == 0 ? 0.0F : -100.0F,
                    .margin = seed % 4 == 0 ? 20.0F * static_cast<float>(seed % 5) : -impossible});
  }
  EXPECT_GT(ties, 20);
  EXPECT_GT(truncated, 20);
  EXPECT_GT(forced_steps, 20);
}

TEST_P(Kernel, FindsTheCpusTrees) {
  for (unsigned seed = Batch::first_nested_seed; seed < Batch::first_nested_seed + 150; ++seed) {
    SCOPED_TRACE(seed);
    Batch batch(seed, 4, 6);
    const int beam = 1 + batch.cases.below(8);
    compare(batch, {.beam = beam,
                    .n_best = beam,
                    .max_steps = 6 + batch.cases.below(24),
                    .stop_penalty = seed % 3 == 0 ? 0.0F : -100.0F});
  }
  EXPECT_GT(children, 100);
  EXPECT_GT(truncated, 20);
}

TEST_P(Kernel, TakesABeamWiderThanAllThatIsLegal) {
  for (unsigned seed = 300; seed < 320; ++seed) {
    SCOPED_TRACE(seed);
    const Batch batch(seed, 2, 3);
    compare(batch, {.beam = Limits::beam, .n_best = Limits::beam, .max_steps = 9});
    EXPECT_LT(batch.scorer->most_legal, Limits::beam);
  }
  EXPECT_GT(ties, 100);
}

TEST_P(Kernel, TakesFullGroupsWhoseBeamsStraddleTiles) {
  group_size = cuda::largest_group;
  for (unsigned seed = 350; seed < 360; ++seed) {
    SCOPED_TRACE(seed);
    compare(Batch(seed, 70, 6), {.beam = 7, .n_best = 7, .max_steps = 12, .stop_penalty = -1000});
  }
}

TEST_P(Kernel, TakesMoreLegalActionsThanItHasThreads) {
  int most_legal = 0;
  for (unsigned seed = 400; seed < 410; ++seed) {
    SCOPED_TRACE(seed);
    const Batch batch(seed, 3, 300);
    compare(batch, {.beam = 7, .n_best = 7, .max_steps = 12, .stop_penalty = -1000});
    most_legal = std::max(most_legal, batch.scorer->most_legal);
  }
  EXPECT_GT(most_legal, cuda::block_size);
}

// Small enough for ThreadSanitizer and compute-sanitizer's racecheck.
TEST_P(Kernel, ServesEveryWarpWithoutARace) {
  compare(Batch(1, 2, 6), {.beam = 6, .n_best = 3, .max_steps = 8, .stop_penalty = -100});
  compare(Batch(2, 1, 60), {.beam = 35, .n_best = 35, .max_steps = 5, .stop_penalty = -100});
  EXPECT_GT(ties, 0);
}

TEST_P(Kernel, AnUtteranceThatRunsOutOfRoomHasNoResultAndHarmsNoOther) {
  const SearchOptions options{.beam = 3, .max_steps = 12, .stop_penalty = -100};
  std::array<int, 2> ended = {};
  for (unsigned seed = 500; seed < 530; ++seed) {
    const Batch batch(seed, 4, 6);
    const std::vector<SearchResult> expected = search(batch.masks, *batch.scorer, options);
    for (auto wanted = expected.begin(); const auto& found : search_there(batch, options, 8)) {
      ++ended.at(found ? 1 : 0);
      EXPECT_TRUE(!found || found->walks[0].actions == wanted->walks[0].actions) << seed;
      ++wanted;
    }
  }
  EXPECT_THAT(ended, testing::Each(testing::Gt(10)));
}

TEST_P(Kernel, ScoresThatAreNotNumbersAreAnError) {
  const Batch batch(0, 2, 3);
  batch.scorer->logits.fill_(std::nan(""));
  EXPECT_THAT([&] { search_there(batch, {}, 5); }, refuses<ModelError>("not finite"));
}

INSTANTIATE_TEST_SUITE_P(On, Kernel, testing::Values("host", "gpu"), OnAccelerator::name);

}  // namespace
}  // namespace espalier::test

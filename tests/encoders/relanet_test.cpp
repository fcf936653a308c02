#include <gmock/gmock.h>
#include <torch/utils.h>
#include <cmath>

#include "relanet/torch/blocks.h"
#include "relanet/torch/rounds.h"

namespace espalier::relanet {
namespace {

using testing::ElementsAre;

/// O; B and I of from.city, from.code and day; two intents; and the pseudo slot `from`.
enum Node { o, b_city, i_city, b_code, i_code, b_day, i_day, fly, fare, from, node_count };

Relations example_relations() {
  const LabelNodes nodes({"from", "from", ""}, 2);
  const std::vector<std::vector<int>> rows = {
      {b_city, fly}, {b_city, fly}, {b_city, b_day, fly}, {b_code, fly}, {b_city, fly, fare}};
  Relations relations(std::size_t{node_count} * node_count);
  nodes.relate_by_statistics(rows, 0.4, 0.9, relations);
  nodes.relate_by_hierarchy(relations);
  return relations;
}

TEST(LabelGraph, HasTheRelationsOfTableOne) {
  const Relations relations = example_relations();
  const auto edge = [&](Node source, Node target) {
    return relations[(target * node_count) + source];
  };
  EXPECT_EQ(edge(fly, b_city), 2);  // 4 of 5
  EXPECT_EQ(edge(fly, b_day), 0);   // 1 of 5
  EXPECT_EQ(edge(fare, fly), 5);
  EXPECT_EQ(edge(fare, b_city), 6);
  EXPECT_EQ(edge(b_day, b_city), 7);
  EXPECT_EQ(edge(b_city, fly), 8);
  EXPECT_EQ(edge(b_day, i_day), 9);
  EXPECT_EQ(edge(i_day, b_day), 10);
  EXPECT_EQ(edge(from, b_code), 11);
  EXPECT_EQ(edge(b_code, from), 12);
  EXPECT_EQ(edge(b_day, from), 0);
  EXPECT_THAT(std::span(relations).first(node_count), testing::Each(0)) << "O stands alone";
}

TEST(LabelGraph, HlgtIsEquationOneOnEachSubgraph) {
  const torch::NoGradGuard no_gradients;
  torch::manual_seed(1);
  const Relations relations = example_relations();
  const std::vector<std::vector<int>> centres = {{b_code}, {}, {i_day, fare}};
  const Subgraphs graph = LabelGraph(relations, node_count).around(centres);
  ASSERT_THAT(graph.nodes, ElementsAre(b_code, i_code, fly, from, b_city, b_day, i_day, fly, fare));
  ASSERT_THAT(graph.owners, ElementsAre(0, 0, 0, 0, 2, 2, 2, 2, 2));

  const Hlgt hlgt(6, 1);
  const auto weights = hlgt->named_parameters();
  const auto labels = torch::randn({node_count, 6});
  const auto found = hlgt->forward(labels, graph);
  for (std::size_t target = 0; target < graph.nodes.size(); ++target) {
    const auto times = [&](int relation, std::size_t place) {
      return weights["layer0_r" + std::to_string(relation) + ".weight"].mv(
          labels[graph.nodes[place]]);
    };
    auto sum = times(0, target);
    for (int relation = 1; relation <= relation_count; ++relation) {
      std::vector<torch::Tensor> messages;
      for (std::size_t source = 0; source < graph.nodes.size(); ++source) {
        if (graph.owners[source] == graph.owners[target] &&
            relations[(graph.nodes[target] * node_count) + graph.nodes[source]] == relation) {
          messages.push_back(times(relation, source));
        }
      }
      sum += messages.empty() ? torch::zeros({6}) : torch::stack(messages).mean(0);
    }
    EXPECT_TRUE(found[static_cast<std::int64_t>(target)].allclose(sum.relu(), 1e-4, 1e-5))
        << target;
  }
}

TEST(Rounds, AnIntentNeedsMoreThanHalfOfTheRealTokens) {
  const auto logits =
      torch::tensor({{3.0F, -1.0F, 2.0F, -4.0F}, {3.0F, -1.0F, 2.0F, -4.0F}}).unsqueeze(2);
  const auto padding = torch::tensor({{false, false, false, false}, {false, false, false, true}});
  EXPECT_TRUE(vote(logits, padding).equal(torch::tensor({{-1.0F}, {2.0F}})));
}

TEST(Rounds, TheLossIsEquationSeven) {
  // One real token and one of padding, whose gold tag and gold intent get less likely.
  const auto round = [](double tag, double intent) {
    return Round{torch::tensor({1 - tag, tag, 0.5, 0.5}).log().view({1, 2, 2}),
                 torch::tensor({intent, 0.25, 0.5, 0.5}).logit().view({1, 2, 2})};
  };
  const GoldLabels gold{torch::tensor({{1, -100}}), torch::tensor({{1.0F, 0.0F}})};
  const double intents = -std::log(0.9 * 0.75 * 0.6 * 0.75) + (0.01 * (0.9 - 0.6));
  const double slots = -std::log(0.8 * 0.3) + (0.8 - 0.3);
  EXPECT_NEAR(objective({round(0.8, 0.9), round(0.3, 0.6)}, gold).item<double>(),
              (0.1 * intents) + (0.9 * slots), 1e-5);
}

}  // namespace
}  // namespace espalier::relanet

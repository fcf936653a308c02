// `./dev --tsan test` runs these under ThreadSanitizer.

#include "server/batcher.h"

#include <gtest/gtest.h>
#include <latch>

namespace espalier::test {
namespace {

using server::Question;
using Texts = std::vector<std::string>;
using Asked = std::future<std::optional<std::vector<Outcome>>>;

/// One worker, which the text "hold" keeps busy until it is let go. Its answer to a text is a frame
/// with a domain of that name.
class Batcher : public testing::Test {
 protected:
  std::vector<Outcome> work(std::span<const std::string> texts) {
    batches.emplace_back(texts.begin(), texts.end());
    if (texts.front() == "hold") {
      holding.count_down();
      let_go.wait();
    }
    std::vector<Outcome> outcomes;
    for (const std::string& text : texts) {
      outcomes.emplace_back(text == "fail" ? throw ModelError("it broke") : Parse{{{{{text}}}}});
    }
    return outcomes;
  }

  Asked ask(std::vector<Question> questions) {
    return std::async(std::launch::async,
                      [this, all = std::move(questions)] { return batcher.ask(all); });
  }

  Asked hold() {
    Asked asked = ask({{"hold"}});
    holding.wait();
    return asked;
  }

  /// Returns once the questions are in the queue.
  Asked queue(std::vector<Question> questions) {
    const std::size_t wanted = batcher.waiting() + questions.size();
    Asked asked = ask(std::move(questions));
    while (batcher.waiting() < wanted) {
      std::this_thread::yield();
    }
    return asked;
  }

  static Texts answers(Asked asked) {
    Texts texts;
    for (const Outcome& outcome : asked.get().value_or(std::vector<Outcome>{})) {
      texts.push_back(std::get<Parse>(outcome).frame.domains.at(0).name);
    }
    return texts;
  }

  std::vector<Texts> batches;
  std::latch holding{1};
  std::latch let_go{1};
  server::Batcher batcher{
      [this](const RequestOptions& /*options*/, auto texts) { return work(texts); },
      {.threads = 1, .queue = 5, .batch = 3}};
};

TEST_F(Batcher, WhatArrivesMeanwhileIsBatchedByOptionsOldestFirst) {
  Asked held = hold();
  Asked first = queue({{"a"}, {"b", {.beam = 2}}});
  Asked second = queue({{"c"}, {"d"}, {"e"}});
  let_go.count_down();
  EXPECT_EQ(answers(std::move(held)), Texts{"hold"});
  EXPECT_EQ(answers(std::move(first)), (Texts{"a", "b"}));
  EXPECT_EQ(answers(std::move(second)), (Texts{"c", "d", "e"}));
  EXPECT_EQ(batches, (std::vector<Texts>{{"hold"}, {"a", "c", "d"}, {"b"}, {"e"}}));
}

TEST_F(Batcher, ARequestThatDoesNotFitIsRefusedWhole) {
  Asked held = hold();
  Asked first = queue({{"a"}, {"b"}, {"c"}, {"d"}});
  EXPECT_FALSE(ask({{"e"}, {"f"}}).get());
  Asked last = queue({{"g"}});
  let_go.count_down();
  EXPECT_EQ(answers(std::move(held)), Texts{"hold"});
  EXPECT_EQ(answers(std::move(first)), (Texts{"a", "b", "c", "d"}));
  EXPECT_EQ(answers(std::move(last)), Texts{"g"});
}

TEST_F(Batcher, AFailureReachesItsAskersAndTheWorkGoesOn) {
  EXPECT_THROW(ask({{"fail"}, {"a"}, {"b"}, {"c"}}).get(), ModelError);
  EXPECT_EQ(answers(ask({{"d"}})), Texts{"d"});
}

}  // namespace
}  // namespace espalier::test

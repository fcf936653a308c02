// `./dev --tsan test` runs these under ThreadSanitizer.

#include "server/batcher.h"

#include <gtest/gtest.h>
#include <future>
#include <latch>

namespace espalier::test {
namespace {

using server::Task;
using Texts = std::vector<std::string>;
using Asked = std::future<Texts>;

/// One thread, which the text "hold" keeps busy until it is let go. Its answer to a text is a frame
/// with a domain of that name.
class Batcher : public testing::Test {
 protected:
  std::shared_ptr<const server::Work> new_work() {
    return std::make_shared<server::Work>([this](std::span<const Request> requests) {
      Texts texts;
      std::ranges::transform(requests, std::back_inserter(texts), &Request::text);
      batches.push_back(texts);
      if (texts.front() == "hold") {
        holding.count_down();
        let_go.wait();
      }
      std::vector<Outcome> outcomes;
      for (const std::string& text : texts) {
        outcomes.emplace_back(text == "fail" ? throw ModelError("it broke") : Parse{{{{{text}}}}});
      }
      return outcomes;
    });
  }

  /// The result is not valid if the job is refused.
  Asked ask(std::list<Task> tasks, std::stop_token abandoned = {}) {
    for (std::size_t place = 0; Task& task : tasks) {
      task.place = place++;
    }
    const auto answers = std::make_shared<Texts>(tasks.size());
    const auto promise = std::make_shared<std::promise<Texts>>();
    const auto answer = [answers](const Task& task, const Outcome& outcome) {
      answers->at(task.place) = std::get<Parse>(outcome).frame.domains.at(0).name;
    };
    const auto finish = [answers, promise](const std::exception_ptr& thrown) {
      thrown ? promise->set_exception(thrown) : promise->set_value(*answers);
    };
    Asked asked = promise->get_future();
    const bool taken =
        batcher.submit({work, std::move(tasks), answer, finish, std::move(abandoned)});
    return taken ? std::move(asked) : Asked();
  }

  Asked hold(double cost = 1) {
    Asked asked = ask({{.request = {"hold"}, .cost = cost}});
    holding.wait();
    return asked;
  }

  std::vector<Texts> batches;
  std::latch holding{1};
  std::latch let_go{1};
  std::shared_ptr<const server::Work> work = new_work();
  server::Batcher batcher{{.threads = 1, .queue = 8, .batch_cost = 3}};
};

TEST_F(Batcher, WhatArrivesMeanwhileIsBatchedByModelWhateverItsOptions) {
  Asked held = hold();
  Asked first = ask({{{"a"}}, {{"b", {.beam = 2}}}});
  Asked second = ask({{{"c"}}});
  work = new_work();
  Asked reloaded = ask({{{"d"}}});
  let_go.count_down();
  EXPECT_EQ(held.get(), Texts{"hold"});
  EXPECT_EQ(first.get(), (Texts{"a", "b"}));
  EXPECT_EQ(second.get(), Texts{"c"});
  EXPECT_EQ(reloaded.get(), Texts{"d"});
  EXPECT_EQ(batches, (std::vector<Texts>{{"hold"}, {"a", "b", "c"}, {"d"}}));
}

TEST_F(Batcher, ALongRequestTakesTurnsWithLaterOnes) {
  hold();
  Asked array = ask({{{"a"}}, {{"b"}}, {{"c"}}, {{"d"}}, {{"e"}}, {{"f"}}, {{"g"}}});
  Asked lone = ask({{{"lone"}}});
  let_go.count_down();
  EXPECT_EQ(array.get(), (Texts{"a", "b", "c", "d", "e", "f", "g"}));
  EXPECT_EQ(lone.get(), Texts{"lone"});
  EXPECT_EQ(batches,
            (std::vector<Texts>{{"hold"}, {"a", "b", "c"}, {"lone", "d", "e"}, {"f", "g"}}));
}

TEST_F(Batcher, QuickTasksAreAnsweredWhileEveryThreadHasASlowOne) {
  hold(/*cost=*/4);
  Asked slow = ask({{.request = {"slow"}, .cost = 4}});
  EXPECT_EQ(ask({{{"quick"}}}).get(), Texts{"quick"});
  EXPECT_EQ(batcher.waiting(), 1);
  let_go.count_down();
  EXPECT_EQ(slow.get(), Texts{"slow"});
}

TEST_F(Batcher, ARequestThatDoesNotFitIsRefusedWhole) {
  hold();
  Asked first = ask(std::list<Task>(7, {{"a"}}));
  EXPECT_FALSE(ask({{{"e"}}, {{"f"}}}).valid());
  Asked last = ask({{{"g"}}});
  let_go.count_down();
  EXPECT_EQ(first.get(), Texts(7, "a"));
  EXPECT_EQ(last.get(), Texts{"g"});
}

TEST_F(Batcher, AnAbandonedRequestIsNotParsedAndLeavesItsRoom) {
  hold();
  std::stop_source client;
  ask(std::list<Task>(8, {{"gone"}}), client.get_token());
  client.request_stop();
  Asked next = ask({{{"next"}}});
  let_go.count_down();
  EXPECT_EQ(next.get(), Texts{"next"});
  EXPECT_EQ(batches, (std::vector<Texts>{{"hold"}, {"next"}}));
}

TEST_F(Batcher, AFailureEndsItsRequestAndTheWorkGoesOn) {
  EXPECT_THROW(ask({{{"fail"}}, {{"a"}}, {{"b"}}, {{"c"}}}).get(), ModelError);
  EXPECT_EQ(ask({{{"d"}}}).get(), Texts{"d"});
  EXPECT_EQ(batches, (std::vector<Texts>{{"fail", "a", "b"}, {"d"}}));
}

}  // namespace
}  // namespace espalier::test

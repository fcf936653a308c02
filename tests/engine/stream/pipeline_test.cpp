// `./dev --tsan test` runs these under ThreadSanitizer.

#include "engine/stream/pipeline.h"

#include <gtest/gtest.h>
#include <oneapi/tbb/global_control.h>
#include <format>
#include <future>
#include <latch>

namespace espalier::test {
namespace {

constexpr int threads = 4;
constexpr int chunks = 60;

std::string text_of(int number) {
  return number % 2 == 0 ? std::format("set the temperature to {}", number)
                         : std::format("open the trunk and set a timer for {} minutes", number);
}

/// A line a chunk, so that the threads meet as often as they can.
class Pipeline : public testing::Test {
 protected:
  /// However few the cores are.
  tbb::global_control enough{tbb::global_control::max_allowed_parallelism, threads};
  const Parser parser;
  const Engine engine = Engine::load(Parser::bundled_model());
  int read = 0;
  std::vector<Outcome> written;
  Stages stages{
      .read =
          [this](bool /*may_wait*/) {
            return read < chunks ? std::vector<InputRow>{{{text_of(read++)}}}
                                 : std::vector<InputRow>{};
          },
      .print = [](const InputRow& row, const Outcome& /*outcome*/) { return row.request.text; },
      .write =
          [this](const Chunk& chunk) {
            EXPECT_EQ(chunk.text, text_of(static_cast<int>(written.size())));
            written.push_back(chunk.outcomes.at(0));
          },
  };
};

TEST_F(Pipeline, WritesEachAnswerOnceAndInOrder) {
  parse_stream(engine, stages, threads);
  ASSERT_EQ(written.size(), chunks);
  for (int number = 0; number < chunks; ++number) {
    EXPECT_EQ(std::get<Parse>(written[number]), parser.parse(text_of(number)));
  }
}

TEST_F(Pipeline, WaitsForInputOnlyWhenAllThatItHasReadIsWritten) {
  stages.read = [this, next = stages.read](bool may_wait) {
    if (may_wait) {
      EXPECT_EQ(written.size(), read);
    }
    return may_wait || read % 7 != 0 ? next(may_wait) : std::vector<InputRow>{};
  };
  parse_stream(engine, stages, threads);
  EXPECT_EQ(written.size(), chunks);
}

TEST_F(Pipeline, ThreadsShareTheBatchesOfOneChunkAndGiveTheSameAnswers) {
  std::vector<InputRow> requests;
  std::vector<std::string> texts;
  while (requests.size() < 200) {
    requests.push_back({{texts.emplace_back(text_of(static_cast<int>(texts.size())))}});
  }
  stages.read = [&](bool /*may_wait*/) { return std::exchange(requests, {}); };
  stages.write = [&](const Chunk& chunk) { written = chunk.outcomes; };
  parse_stream(engine, stages, threads);
  ASSERT_EQ(written.size(), texts.size());
  for (std::size_t row = 0; const Outcome& alone : parser.parse_batch(texts)) {
    EXPECT_EQ(std::get<Parse>(written[row++]), std::get<Parse>(alone));
  }
}

TEST_F(Pipeline, ThreadsShareRowsWithDifferentOptionsAndEachRowKeepsItsOwn) {
  const auto user_of = [](std::size_t row) { return std::format("User {}", row % 20); };
  std::vector<InputRow> requests(50, {{"text Bob that I am late"}});
  for (std::size_t row = 0; InputRow& each : requests) {
    each.request.options.lists = {{"recipient", {{user_of(row++), {"bob"}}}}};
  }
  stages.read = [&](bool /*may_wait*/) { return std::exchange(requests, {}); };
  stages.write = [&](const Chunk& chunk) { written = chunk.outcomes; };
  parse_stream(engine, stages, threads);
  ASSERT_EQ(written.size(), 50);
  for (std::size_t row = 0; const Outcome& outcome : written) {
    const Frame& frame = std::get<Parse>(outcome).frame;
    EXPECT_EQ(frame.domains.at(0).intents.at(0).slots.at(0).value, user_of(row++));
  }
}

TEST_F(Pipeline, AFailureToWriteStopsTheReading) {
  stages.write = [](const Chunk& /*chunk*/) { throw Error("the disk is full"); };
  EXPECT_THROW(parse_stream(engine, stages, threads), Error);
  EXPECT_LE(read, 2 * threads);
}

TEST_F(Pipeline, AFailureToReadLosesNothingBeforeIt) {
  stages.read = [this, next = stages.read](bool may_wait) {
    return read < 20 ? next(may_wait) : throw Error("it is gone");
  };
  EXPECT_THROW(parse_stream(engine, stages, threads), Error);
  EXPECT_EQ(written.size(), 20);
}

TEST_F(Pipeline, AFailureToParseLosesNothingBeforeIt) {
  // The chunk before the failing one is the last to finish.
  std::latch failing(1);
  stages.print = [&](const InputRow& row, const Outcome& /*outcome*/) {
    if (row.request.text == text_of(21)) {
      failing.count_down();
      throw Error("the plugin broke");
    }
    if (row.request.text == text_of(20)) {
      failing.wait();
    }
    return row.request.text;
  };
  EXPECT_THROW(parse_stream(engine, stages, threads), Error);
  EXPECT_EQ(written.size(), 21);
}

TEST_F(Pipeline, ThreadsWithOptionsOfTheirOwnShareOneParser) {
  const auto ask = [this](int number) {
    const ValueList contacts{"recipient", {{std::format("User {}", number), {"bob"}}}};
    const RequestOptions options{.n_best = 1 + (number % 3), .lists = {contacts}};
    return parser.with(options).parse("text Bob that I am late");
  };
  std::vector<std::future<Parse>> answers;
  answers.reserve(4 * threads);
  for (int number = 0; number < 4 * threads; ++number) {
    answers.push_back(std::async(std::launch::async, ask, number));
  }
  for (int number = 0; std::future<Parse>& answer : answers) {
    const Parse parse = answer.get();
    EXPECT_EQ(parse.frame.domains.at(0).intents.at(0).slots.at(0).value,
              std::format("User {}", number));
    EXPECT_EQ(parse, ask(number++));
  }
}

TEST_F(Pipeline, ParsesAWholeSetOnSeveralThreadsAsOnOne) {
  std::vector<std::string> texts(3 * chunk_lines(engine));
  for (std::size_t at = 0; at < texts.size(); at += 50) {
    texts[at] = text_of(static_cast<int>(at));
  }
  const std::vector<Outcome> outcomes = parse_all(engine, requests_for(texts), threads);
  for (std::size_t at = 0; at < texts.size(); at += 50) {
    EXPECT_EQ(std::get<Parse>(outcomes.at(at)), parser.parse(texts[at]));
  }
}

}  // namespace
}  // namespace espalier::test

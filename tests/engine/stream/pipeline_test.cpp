// `./dev --tsan test` runs these under ThreadSanitizer.

#include "engine/stream/pipeline.h"

#include <gtest/gtest.h>
#include <format>
#include <future>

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
  const Parser parser;
  int read = 0;
  std::vector<Outcome> written;
  Stages stages{
      .read =
          [this] {
            return read < chunks ? std::vector<Request>{{text_of(read++)}} : std::vector<Request>{};
          },
      .print = [](const Request& request, const Outcome& /*outcome*/) { return request.input; },
      .write =
          [this](const Chunk& chunk) {
            EXPECT_EQ(chunk.text, text_of(static_cast<int>(written.size())));
            written.push_back(chunk.outcomes.at(0));
          },
  };
};

TEST_F(Pipeline, WritesEachAnswerOnceAndInOrder) {
  parse_stream(parser, stages, threads);
  ASSERT_EQ(written.size(), chunks);
  for (int number = 0; number < chunks; ++number) {
    EXPECT_EQ(std::get<Parse>(written[number]), parser.parse(text_of(number)));
  }
}

TEST_F(Pipeline, AFailureToWriteStopsTheReading) {
  stages.write = [](const Chunk& /*chunk*/) { throw Error("the disk is full"); };
  EXPECT_THROW(parse_stream(parser, stages, threads), Error);
  EXPECT_LE(read, 2 * threads);
}

TEST_F(Pipeline, AFailureToReadLosesNothingBeforeIt) {
  stages.read = [this, next = stages.read] {
    return read < 20 ? next() : throw Error("it is gone");
  };
  EXPECT_THROW(parse_stream(parser, stages, threads), Error);
  EXPECT_EQ(written.size(), 20);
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
  std::vector<std::string> texts(3 * chunk_lines(Device::cpu));
  for (std::size_t at = 0; at < texts.size(); at += 50) {
    texts[at] = text_of(static_cast<int>(at));
  }
  const std::vector<Outcome> outcomes =
      parse_all(TensorFile::load(Parser::bundled_model()), {}, true, texts, threads);
  for (std::size_t at = 0; at < texts.size(); at += 50) {
    EXPECT_EQ(std::get<Parse>(outcomes.at(at)), parser.parse(texts[at]));
  }
}

}  // namespace
}  // namespace espalier::test

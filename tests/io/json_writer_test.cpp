#include "io/json_writer.h"

#include <gmock/gmock.h>

namespace espalier::test {
namespace {

void write_pair(const std::string& text, JsonWriter& json) {
  json.key(text).string(text);
}

TEST(JsonWriter, WritesWhatATreeWouldPrint) {
  const std::vector<std::string> texts = {"",        "plain", "a:",     "{[",           R"("\)",
                                          "tab\t",   "\x7f",  "打开 é", "\u2028\u0085", "\xff",
                                          "\xe6\x89"};
  Json pairs = Json::array();
  for (const std::string& text : texts) {
    pairs.push_back(Json::object({{text, text}}));
  }
  JsonWriter json;
  json.object([&] {
    json.key("pairs").objects(texts, write_pair);
    json.key("none").strings({});
    json.key("texts").strings(texts);
    json.key("count").integer(-12);
    json.key("tree").value(pairs);
  });
  EXPECT_EQ(std::move(json).take(), print_json({{"pairs", pairs},
                                                {"none", Json::array()},
                                                {"texts", texts},
                                                {"count", -12},
                                                {"tree", pairs}}));
}

TEST(JsonWriter, GivesAProbabilityFourDigitsAndAPoint) {
  for (const auto& [number, text] : {std::pair{0.0, "0.0"},
                                     {0.99996, "1.0"},
                                     {0.5, "0.5"},
                                     {0.123456, "0.1235"},
                                     {0.00012344, "0.0001234"},
                                     {1.23456e-123, "1.235e-123"}}) {
    JsonWriter json;
    json.probability(number);
    EXPECT_EQ(std::move(json).take(), text);
  }
}

}  // namespace
}  // namespace espalier::test

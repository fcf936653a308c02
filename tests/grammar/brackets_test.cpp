#include "grammar/brackets.h"

#include "support/errors.h"
#include "support/random_cases.h"

namespace espalier::test {
namespace {

TEST(Brackets, AreThePapersNotation) {
  const Frame frame{{{"car", {{"switch_device", {{"act", "on"}}, {"target"}}}},
                     {"music", {{"play music", {{"song", "Why (Not)?"}, {"by", "The Band"}}}}}}};
  const std::string text =
      R"x({ car [ switch_device ( act = on ) ( target ? ) ] } { music [ play music ( song = "Why (Not)?" ) ( by = The Band ) ] })x";
  EXPECT_EQ(print_brackets(frame), text);
  EXPECT_EQ(parse_brackets(text), frame);
  EXPECT_EQ(print_brackets({}), "{ }");
  EXPECT_EQ(parse_brackets("{}"), Frame{});
  EXPECT_EQ(parse_brackets("{car[on(what=fog lights)]}"),
            parse_brackets(" { car [ on ( what = fog lights ) ] } "));
}

TEST(Brackets, PrintingThenParsingKeepsNamesAndValuesOnOneLine) {
  for (unsigned seed = 0; seed < 1000; ++seed) {
    RandomCases cases(seed);
    Frame frame;
    for (int left = cases.below(4); left > 0; --left) {
      Intent intent{cases.awkward_text(),
                    {{cases.awkward_text(), cases.awkward_text()}},
                    {cases.awkward_text()}};
      for (int depth = cases.below(3); depth > 0; --depth) {
        intent = {cases.awkward_text(),
                  {{.name = cases.awkward_text(), .value = cases.awkward_text(), .child = intent}}};
      }
      frame.append(cases.awkward_text(), std::move(intent));
    }
    const std::string text = print_brackets(frame);
    ASSERT_EQ(parse_brackets(text), frame) << text;
    ASSERT_EQ(text.find_first_of("\n\x1b"), std::string::npos) << text;
  }
}

TEST(Brackets, AnErrorSaysWhatWasExpected) {
  EXPECT_THAT([] { parse_brackets("{ 车 [ on ( what = x ]"); },
              refuses<InputError>("expected ) at column 21"));
  EXPECT_THAT([] { parse_brackets("{ car [ on ] } and"); },
              refuses<InputError>("expected the end of the line"));
  EXPECT_THAT([] { parse_brackets("car"); }, refuses<InputError>("expected { at column 1"));
}

}  // namespace
}  // namespace espalier::test

#include "text/utterance.h"

#include "io/unicode.h"
#include "support/errors.h"
#include "support/random_cases.h"
#include "text/tokenizer.h"

namespace espalier::test {
namespace {

using testing::ElementsAre;

std::vector<std::string> tokens_of(const std::string& text) {
  const Utterance utterance(text);
  std::vector<std::string> tokens(utterance.size());
  for (int at = 0; at < utterance.size(); ++at) {
    tokens[at] = utterance.folded({at, at});
  }
  return tokens;
}

TEST(Utterance, CutsRunsOfLettersAndDigitsAndSingleOthers) {
  EXPECT_THAT(tokens_of("Don't set -21.5°C"),
              ElementsAre("don", "'", "t", "set", "-", "21", ".", "5", "°", "c"));
  EXPECT_THAT(tokens_of("打开USB音乐25度"), ElementsAre("打", "开", "usb", "音", "乐", "25", "度"));
  EXPECT_THAT(tokens_of("hi👨‍👩‍👧!").size(), 3);
}

TEST(Utterance, FoldsWhatKeyboardsVary) {
  EXPECT_EQ(fold(" Ｔｕｒｎ\u00A0 oﬀ the cafe\u0301’s  li\u00ADght\t"),
            "turn off the café's light");
}

TEST(Utterance, OffsetsCountCodePointsOfTheOriginal) {
  const Utterance utterance("😀 oﬃce cafe\u0301");
  EXPECT_EQ(utterance.offsets({1, 1}), (Offsets{2, 6}));
  EXPECT_EQ(utterance.offsets({2, 2}), (Offsets{7, 12}));
  EXPECT_EQ(utterance.text({1, 2}), "oﬃce cafe\u0301");
}

TEST(Utterance, EverySpansOffsetsCutItsTextAndFoldToItsFoldedText) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    RandomCases cases(seed);
    const Utterance utterance(cases.awkward_text() + cases.utterance() + cases.awkward_text());
    for (int first = 0; first < utterance.size(); ++first) {
      for (int last = first; last < utterance.size(); ++last) {
        ASSERT_EQ(slice(utterance.text(), utterance.offsets({first, last})),
                  utterance.text({first, last}))
            << seed;
        ASSERT_EQ(fold(utterance.text({first, last})), utterance.folded({first, last})) << seed;
      }
    }
  }
}

TEST(Utterance, RefusesBadBytesAndNamesEachLimit) {
  EXPECT_THAT([] { return Utterance("caf\xE9"); }, refuses<InputError>("not UTF-8", "byte 4"));
  EXPECT_EQ(Tokenizer()(std::string(512, '!')).size(), 512);
  EXPECT_THAT([] { Tokenizer()(std::string(513, '!')); },
              refuses<InputError>("513 tokens", "limit is 512"));
  EXPECT_THAT([] { Tokenizer()(std::string(70'000, 'a')); },
              refuses<InputError>("70000 bytes", "limit is 65536"));
}

}  // namespace
}  // namespace espalier::test

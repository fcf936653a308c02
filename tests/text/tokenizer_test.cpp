#include "text/tokenizer.h"

#include <gmock/gmock.h>

namespace espalier::test {
namespace {

/// The tokens as they were written. A + joins those that no span may part, and a | the rest.
std::string cut_by(const Tokenizer& tokenizer, const std::string& text,
                   const Tokenizer::IsListed& is_listed = {}) {
  const Utterance utterance = tokenizer(text, is_listed);
  std::string all;
  for (int at = 0; at < utterance.size(); ++at) {
    all += at == 0 ? "" : utterance.tokens()[at].glued ? "+" : "|";
    all += utterance.text({at, at});
  }
  return all;
}

const Tokenizer first_version{TokenizerVersion::first};
const Tokenizer second_version{TokenizerVersion::second};

TEST(Tokenizer, CutsScriptsWithoutSpacesIntoSyllablesOnlyInItsSecondVersion) {
  for (const auto& [text, tokens] : std::vector<std::pair<std::string, std::string>>{
           {"カレーをください", "カ|レ|ー|を|く|だ|さ|い"},
           {"서울의", "서|울|의"},
           {"ภูเก็ต", "ภู|เ|ก็|ต"},
           {"ລາວ", "ລ|າ|ວ"},
           {"កក", "ក|ក"}}) {
    EXPECT_EQ(cut_by(second_version, text), tokens);
    EXPECT_EQ(cut_by(first_version, text), text);
  }
  EXPECT_EQ(cut_by(second_version, "Hawaiʻi चीनी Алёна"), "Hawaiʻi|चीनी|Алёна");
}

TEST(Tokenizer, SeesNoDifferenceInSpacesBesideHanAndKana) {
  const Utterance spaced = second_version("播 放\u3000晴 天 の wifi");
  const Utterance closed = second_version("播放晴天のwifi");
  ASSERT_EQ(spaced.size(), closed.size());
  for (int at = 0; at < spaced.size(); ++at) {
    EXPECT_EQ(spaced.tokens()[at].after_space, closed.tokens()[at].after_space) << at;
  }
  EXPECT_EQ(spaced.folded({2, 3}), "晴天");
  EXPECT_EQ(first_version("晴 天").folded(), "晴 天");
  const Utterance mixed("晴  天 by 周 杰 伦, 서울 의");
  EXPECT_EQ(mixed.value({0, mixed.size() - 1}), "晴天 by 周杰伦, 서울 의");
}

TEST(Tokenizer, HoldsCodesTogetherUnlessTrainingPartsThem) {
  EXPECT_EQ(cut_by(second_version, "dh8 21c 3个"), "dh+8|21+c|3|个");
  EXPECT_EQ(cut_by(first_version, "dh8 21c"), "dh|8|21|c");
  Tokenizer learnt = second_version;
  const std::vector<LabelledText> rows = {{"to 25f on dh8", {{3, 5}, {10, 13}}}};
  learnt.learn_codes(rows);
  EXPECT_EQ(cut_by(learnt, "dh8 21c"), "dh+8|21|c");
}

TEST(Tokenizer, LearnsThePartsOfCompoundsThatSpansUsuallyCutOff) {
  Tokenizer learnt = second_version;
  const std::vector<LabelledText> rows = {{"das Flurlicht", {{4, 8}}},
                                          {"das Straßenlicht", {{4, 11}}},
                                          {"Mondays and Fridays", {{0, 6}, {12, 18}}},
                                          {"always the days of others", {}}};
  learnt.learn_compounds(rows);
  EXPECT_EQ(cut_by(learnt, "Küchenlicht Größenlicht Pflicht Licht Sundays"),
            "Küchen|licht|Größen|licht|Pflicht|Licht|Sundays");
}

TEST(Tokenizer, CutsAnUnknownWordAtAListedEntry) {
  Tokenizer german = second_version;
  german.known_words = std::make_shared<Vocabulary>(std::vector<std::string>{"automatisch"});
  const auto is_listed = [](std::string_view word) { return word == "keller" || word == "tisch"; };
  EXPECT_EQ(cut_by(german, "Kellerfenster Esstisch automatisch Kellers", is_listed),
            "Keller|fenster|Ess|tisch|automatisch|Kellers");
  EXPECT_EQ(cut_by(second_version, "Kellerfenster", is_listed), "Kellerfenster");
}

TEST(Tokenizer, CutsFromAnEntryOnlyTheInflectionsThatItHasMet) {
  Tokenizer german = second_version;
  german.learn_compounds(std::vector<LabelledText>{{"des Bades", {{4, 7}}},
                                                   {"des Hauses", {{4, 8}}},
                                                   {"etwas anderes gutes neues", {}},
                                                   {"die Küchen", {{4, 9}}}});
  german.known_words = std::make_shared<Vocabulary>(std::vector<std::string>{});
  const auto is_listed = [](std::string_view word) {
    return word == "flur" || word == "erster stock";
  };
  EXPECT_EQ(cut_by(german, "Flures Flurn Tisches", is_listed), "Flur|es|Flurn|Tisches");
  EXPECT_EQ(cut_by(german, "Stockes erster Stockes", is_listed), "Stockes|erster|Stock|es");
}

}  // namespace
}  // namespace espalier::test

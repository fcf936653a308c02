#include "engine/word_account.h"

#include <gmock/gmock.h>

namespace espalier::test {
namespace {

class WordAccounts : public testing::Test {
 protected:
  static constexpr SlotId with{0};
  static constexpr SlotId without{1};

  int count(Doubt doubt, const std::string& words, const std::vector<Clause>& clauses) const {
    const Utterance text(words);
    return WordAccountant(info)
        .account(clauses, grammar, text, grammar.rules().match(text))
        .doubts[number(doubt)];
  }

  ModelInfo info{.ontology = Ontology::parse(R"(
      values topping { "ham" "egg" }
      domain d { intent order { with: topping repeated  without: topping repeated } })"),
                 .known_words = {.of_intents = {{"d", {{"order", "a and no or pie"}}}},
                                 .general = "a and no or",
                                 .neutral = {"if you would be so kind"}}};
  Grammar grammar{Inventory(info.ontology, {}), info.ontology};
  Clause order{IntentId{0}};
};

TEST_F(WordAccounts, DoubtAValueThatTheSlotBeforeItWouldTake) {
  const auto with_egg_at = [&](int token, SlotId slot) {
    return std::vector<Clause>{
        {IntentId{0}, {{false, {1, 1}, without}, {false, {token, token}, slot}}}};
  };
  EXPECT_EQ(count(Doubt::open_scope, "no ham or egg", with_egg_at(3, with)), 1);
  EXPECT_EQ(count(Doubt::open_scope, "no ham or egg", with_egg_at(3, without)), 0);
  EXPECT_EQ(count(Doubt::open_scope, "no ham and a egg", with_egg_at(4, with)), 0);
}

TEST_F(WordAccounts, DoubtAWordThatAsksMoreOftenThanItsIntentIsThere) {
  EXPECT_EQ(count(Doubt::repeated_word, "a pie and a pie", {order}), 1);
  EXPECT_EQ(count(Doubt::repeated_word, "a pie and a pie", {order, order}), 0);
  EXPECT_EQ(count(Doubt::repeated_word, "a a pie", {order}), 0);
}

TEST_F(WordAccounts, TakeALongNeutralPhraseOnlyWhole) {
  EXPECT_EQ(count(Doubt::unexplained_word, "a pie if you would be so kind", {order}), 0);
  EXPECT_EQ(count(Doubt::unexplained_word, "a pie if you would be so", {order}), 5);
}

}  // namespace
}  // namespace espalier::test

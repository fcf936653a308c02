#include "grammar/validator.h"

#include "grammar/brackets.h"
#include "support/errors.h"

namespace espalier::test {
namespace {

using testing::HasSubstr;

const Validator validator(Ontology::parse(R"(
  values action { "on" = "turn on"  "off" }
  domain car { intent switch { act: action  target: span required  level: /\d+/  zone: span | action repeated } }
  domain music { intent play { song: span } })"));
const std::string input = "turn on the Radio to 7";
const Slot radio{"target", "Radio", {}, Offsets{12, 17}};

std::vector<Violation> check(std::vector<Slot> slots, std::vector<std::string> missing = {}) {
  return validator.check({{{"car", {{"switch", std::move(slots), std::move(missing)}}}}}, input);
}

auto is_only(const std::string& code, const std::string& words = "") {
  return testing::ElementsAre(
      testing::AllOf(testing::Field(&Violation::code, code),
                     testing::Field(&Violation::message, HasSubstr(words))));
}

TEST(Validator, AcceptsSaidListedAndMatchedValues) {
  EXPECT_TRUE(check({radio, {"act", "on", "turn on", Offsets{0, 7}}, {"level", "7"}}).empty());
  EXPECT_TRUE(
      check({{"target", "ＲＡＤＩＯ"}, {"act", "off"}, {"zone", "the"}, {"zone", "to"}}).empty());
  EXPECT_TRUE(check({}, {"target"}).empty());
  EXPECT_TRUE(validator.check({}, input).empty());
}

TEST(Validator, NamesWhatTheOntologyLacks) {
  const auto check_text = [](const std::string& text) {
    return validator.check(parse_brackets(text), input);
  };
  EXPECT_THAT(check_text("{ cars [ switch ( target ? ) ] }"),
              is_only("unknown_domain", "did you mean \"car\""));
  EXPECT_THAT(check_text("{ car [ play ] }"), is_only("unknown_intent", "belongs to \"music\""));
  EXPECT_THAT(check_text("{ music [ play ( target = radio ) ] }"),
              is_only("unknown_slot", "\"target\""));
  EXPECT_THAT(check_text("{ car }"), is_only("empty_domain"));
}

TEST(Validator, ChecksOffsets) {
  EXPECT_THAT(check({{"target", "Radio", {}, Offsets{11, 16}}}),
              is_only("offsets_mismatch", "\" Radi\""));
  EXPECT_THAT(check({{"target", "7", {}, Offsets{21, 23}}}),
              is_only("offsets_out_of_range", "22 characters"));
  EXPECT_THAT(check({{"target", "", {}, Offsets{3, 3}}}), is_only("blank_value"));
}

TEST(Validator, SaysWhenAPatternFailsForKnowingOnlyAscii) {
  const auto message_for = [](const std::string& level) {
    const Frame frame{{{"car", {{"switch", {{"level", level}}, {"target"}}}}}};
    return validator.check(frame, "to " + level).at(0).message;
  };
  EXPECT_THAT(message_for("١٢"), HasSubstr(R"(write \pL and \p{Nd})"));
  EXPECT_THAT(message_for("twelve"), testing::Not(HasSubstr("ASCII")));
}

TEST(Validator, ChecksValues) {
  EXPECT_THAT(check({{"target", "fan"}}), is_only("value_not_said", "neither said nor listed"));
  EXPECT_THAT(check({radio, {"level", "8"}}), is_only("value_not_said"));
  EXPECT_THAT(check({radio, {"level", "to 7"}}), is_only("value_not_allowed"));
  EXPECT_THAT(check({radio, {"act", "offf"}}),
              is_only("value_not_allowed", "did you mean \"off\""));
  EXPECT_THAT(check({radio, {"zone", "turn on"}}), is_only("value_not_canonical", "\"on\""));
  EXPECT_THAT(check({radio, {"act", "turn on"}}), is_only("value_not_canonical", "\"on\""));
  EXPECT_THAT(check({radio, {"act", "off", "turn on", Offsets{0, 7}}}),
              is_only("value_not_canonical", "\"on\""));
  EXPECT_THAT(check({{"target", "stereo", "Radio", Offsets{12, 17}}}),
              is_only("value_not_allowed", "is not what"));
}

TEST(Validator, CountsSlots) {
  const Slot zone{"zone", "the", {}, Offsets{8, 11}};
  EXPECT_THAT(check({radio, {"target", "the"}}), is_only("repeated_slot"));
  EXPECT_THAT(check({radio, zone, zone}), is_only("duplicate_slot"));
  EXPECT_THAT(check({radio, {"zone", "off"}, {"zone", "off"}}), is_only("duplicate_slot"));
  EXPECT_THAT(check({}), is_only("required_slot", "\"target\""));
  EXPECT_THAT(check({radio}, {"target"}), is_only("wrongly_missing"));
  EXPECT_FALSE(check({}, {"target", "target"}).empty());
  EXPECT_THAT(check({radio}, {"act"}), is_only("wrongly_missing"));
}

TEST(Validator, WithoutAnInputStillChecksListsAndPatterns) {
  const auto check_text = [](const std::string& text) {
    return validator.check(parse_brackets(text), std::nullopt);
  };
  EXPECT_TRUE(check_text("{ car [ switch ( target = anything ) ( level = 99 ) ] }").empty());
  EXPECT_THAT(check_text("{ car [ switch ( target = x ) ( level = high ) ] }"),
              is_only("value_not_allowed"));
}

}  // namespace
}  // namespace espalier::test

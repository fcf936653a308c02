#include <algorithm>

#include "grammar/brackets.h"
#include "grammar/each_slot.h"
#include "grammar/enforceable.h"
#include "grammar/validator.h"
#include "grammar/walk.h"
#include "io/unicode.h"
#include "support/errors.h"
#include "support/random_cases.h"

namespace espalier::test {
namespace {

/// An ontology, its grammar and one utterance.
struct Setting {
  Setting(Ontology rules, std::vector<std::string> learnt, const std::string& text,
          const Tokenizer& tokenizer = {})
      : ontology(std::move(rules)),
        grammar(Inventory(ontology, std::move(learnt)), ontology),
        utterance(tokenizer(text)),
        spans(grammar.rules().match(utterance)) {}

  static Setting random(RandomCases& cases, bool nested, const Tokenizer& tokenizer = {}) {
    const Ontology ontology = nested ? cases.nested_ontology() : cases.ontology();
    const std::vector<std::string> learnt = cases.learnt_values(ontology);
    return {ontology, learnt, cases.utterance(), tokenizer};
  }

  Frame read(std::span<const Action> walk) const {
    return frame_of(walk, grammar, utterance, spans);
  }
  std::vector<Action> linearize(const Frame& frame) const {
    return walk_of(frame, grammar, utterance, spans);
  }

  std::uint64_t hash(const Frame& frame) const {
    State state;
    for (const Action action : linearize(frame)) {
      state = grammar.automaton(spans).advance(state, action);
    }
    return state.hash;
  }

  Ontology ontology;
  Grammar grammar;
  Utterance utterance;
  SpanTable spans;
};

/// Prefers the later actions, which are slots, so that walks go deep.
std::vector<Action> random_walk(const Automaton& automaton, int max_steps, RandomCases& cases) {
  std::vector<Action> walk;
  for (State state; walk.empty() || walk.back() != Action::stop;
       state = automaton.advance(state, walk.back())) {
    std::vector<Action> legal;
    automaton.legal(state, [&](Action action) { legal.push_back(action); });
    EXPECT_EQ(std::ranges::adjacent_find(legal, std::greater_equal{}), legal.end())
        << "out of order";
    std::erase_if(legal, [&](Action action) { return !automaton.fits(state, action, max_steps); });
    if (legal.empty()) {
      ADD_FAILURE() << "a dead end";
      return {Action::stop};
    }
    const int offered = static_cast<int>(legal.size());
    const bool prefer_last = state.field < 0 && cases.below(3) > 0;
    if (const ActionSpace& actions = automaton.grammar.actions;
        actions.nests() && std::ranges::count(legal, actions.open()) > 0 && cases.below(2) == 0) {
      walk.push_back(actions.open());
      continue;
    }
    walk.push_back(legal[prefer_last ? offered - 1 - cases.below(std::min(offered, 2))
                                     : cases.below(offered)]);
  }
  return walk;
}

TEST(Automaton, EveryWalkEndsWithinItsLimitInAFrameThatTheValidatorAccepts) {
  std::size_t steps = 0;
  int deepest = 0;
  for (unsigned seed = 0; seed < 1600; ++seed) {
    SCOPED_TRACE(seed);
    RandomCases cases(seed, seed < 800 ? RandomCases::Values::none : RandomCases::Values::all);
    const bool nested = seed % 4 > 1;
    const Setting setting = Setting::random(
        cases, nested, {seed % 2 == 0 ? TokenizerVersion::first : TokenizerVersion::second});
    const Validator validator(setting.ontology);
    for (int trial = 0; trial < 20; ++trial) {
      const int max_steps = 1 + cases.below(nested ? 80 : 40);
      const std::vector<Action> walk =
          random_walk(setting.grammar.automaton(setting.spans), max_steps, cases);
      ASSERT_LE(std::ssize(walk), max_steps);
      const Frame frame = setting.read(walk);
      for (const Violation& violation : validator.check(frame, setting.utterance.text())) {
        FAIL() << violation.message << " in " << print_brackets(frame) << " for "
               << setting.utterance.text();
      }
      ASSERT_EQ(setting.linearize(frame), walk) << "one frame has two walks";
      steps += walk.size();
      for_each_request(frame, [&](const Domain&, const Intent& intent) {
        deepest = std::max(deepest, depth_of(intent));
      });
    }
  }
  EXPECT_GT(steps, 100'000) << "the walks are too short to show much";
  EXPECT_EQ(deepest, 8);
}

/// The slot that the contract gives for a random span or learnt value. It may well be invalid.
Slot guess_slot(const SlotSpec& spec, const Setting& setting, RandomCases& cases) {
  const std::vector<std::string>& learnt = setting.grammar.inventory().values();
  if (!learnt.empty() && !spec.rule.lists.empty() && cases.below(3) == 0) {
    const ValueList& list = *find_named(setting.ontology.lists, cases.pick(spec.rule.lists));
    if (const std::string& value = cases.pick(list.entries).value;
        std::ranges::count(learnt, value) > 0) {
      return {spec.name, value};
    }
  }
  const int first = cases.below(setting.utterance.size());
  const TokenSpan span{first, std::min(first + cases.below(3), setting.utterance.size() - 1)};
  const std::string said(setting.utterance.text(span));
  std::string value = said;
  const auto entries = Validator(setting.ontology).values().entries_for(said, spec.rule);
  if ((entries.loose && !entries.values.empty()) || foldings(said).size() > 1) {
    return {spec.name, ""};  // The validator allows for more readings than any one model gives.
  }
  for (const std::string& pattern : spec.rule.patterns) {
    value = Pattern(pattern).matches(fold(said)) ? nfkc_of_value(said) : value;
  }
  for (const std::string& list : spec.rule.lists) {
    for (const ListEntry& entry : find_named(setting.ontology.lists, list)->entries) {
      const auto is_said = [&](const std::string& form) { return fold(form) == fold(said); };
      const bool listed = is_said(entry.value) || std::ranges::any_of(entry.synonyms, is_said);
      value = listed && !setting.spans.numbers.is_cut_by(span) ? entry.value : value;
    }
  }
  return {spec.name, value, value == said ? std::nullopt : std::optional(said),
          setting.utterance.offsets(span)};
}

Intent unsaid(const IntentSpec& spec) {
  Intent intent{spec.name};
  for (const SlotSpec& slot : spec.slots) {
    if (slot.required) {
      intent.missing.push_back(slot.name);
    }
  }
  return intent;
}

/// Grows the intent `own`, which is in `frame`, by guessing slots and keeping those that the
/// validator lets through. Some get a child, which grows in turn.
void grow(Intent& own, const Frame& frame, const DomainSpec& domain, const Setting& setting,
          RandomCases& cases) {
  const Validator validator(setting.ontology);
  const IntentSpec& spec = *find_named(domain.intents, own.name);
  for (std::size_t guess = 0; guess < 4 * spec.slots.size(); ++guess) {
    const SlotSpec& slot_spec = cases.pick(spec.slots);
    Slot slot = guess_slot(slot_spec, setting, cases);
    if (std::ranges::count(own.slots, slot) > 0) {
      continue;
    }
    if (!slot_spec.rule.children.empty() && slot.offsets && cases.below(3) == 0) {
      slot.child = unsaid(*find_named(domain.intents, cases.pick(slot_spec.rule.children)));
    }
    const Intent before = own;
    own.slots.push_back(slot);
    std::erase(own.missing, slot.name);
    if (!validator.check(frame, setting.utterance.text()).empty()) {
      own = before;
    } else if (slot.child) {
      grow(*own.slots.back().child, frame, domain, setting, cases);
    }
  }
}

Intent valid_intent(const DomainSpec& domain, const Setting& setting, RandomCases& cases) {
  const IntentSpec& spec = cases.pick(domain.intents);
  Frame frame{{{domain.name, {unsaid(spec.group ? domain.intents.front() : spec)}}}};
  Intent& intent = frame.domains.front().intents.front();
  grow(intent, frame, domain, setting, cases);
  return intent;
}

/// As gold data would have it, which says nothing of `match`.
Frame with_sorted_slots(Frame frame) {
  for_each_intent(frame, [](const Domain&, Intent& intent) {
    std::ranges::sort(intent.slots, {}, [](const Slot& slot) {
      return std::tie(slot.name, slot.value, slot.offsets);
    });
    for (Slot& slot : intent.slots) {
      slot.match.reset();
    }
  });
  return frame;
}

TEST(Automaton, EveryValidTokenAlignedFrameHasAWalk) {
  std::size_t steps = 0;
  std::size_t children = 0;
  for (unsigned seed = 0; seed < 700; ++seed) {
    SCOPED_TRACE(seed);
    RandomCases cases(seed);
    const Setting setting = Setting::random(cases, /*nested=*/seed >= 400);
    Frame frame;
    for (int left = cases.below(5); left > 0; --left) {
      const DomainSpec& domain = cases.pick(setting.ontology.domains);
      frame.append(domain.name, valid_intent(domain, setting, cases));
    }
    SCOPED_TRACE(setting.utterance.text() + " as " + print_brackets(frame));
    std::vector<Action> walk;
    ASSERT_NO_THROW(walk = setting.linearize(frame));
    ASSERT_EQ(with_sorted_slots(setting.read(walk)), with_sorted_slots(frame));
    steps += walk.size();
    for_each_slot(frame, [&](const Domain&, const Intent&, const Slot& slot) {
      children += slot.child ? 1 : 0;
    });
  }
  EXPECT_GT(steps, 6000) << "the frames are too small to show much";
  EXPECT_GT(children, 100);
}

const Ontology trip = Ontology::parse(R"(
  values city { "New York City" = "NYC" }
  domain trip { intent go { to: city | /[一-龥]+/ required   seats: /\d+/   note: span repeated } })");

Frame go(std::vector<Slot> slots) {
  return {{{"trip", {{"go", std::move(slots)}}}}};
}

Intent respell(const std::string& text, const Slot& slot) {
  const Setting setting(trip, {}, text);
  return setting.read(setting.linearize(go({slot}))).domains[0].intents[0];
}

TEST(Automaton, ASynonymGivesTheCanonicalValueAndKeepsWhatWasSaid) {
  const Slot expected{"to", "New York City", "NYC", Offsets{6, 9}, {}, {}, SlotMatch::list};
  EXPECT_EQ(respell("go to NYC", {"to", "", {}, Offsets{6, 9}}), (Intent{"go", {expected}}));
}

TEST(Automaton, APatternMatchesByCodePointAndGivesTheNfkcForm) {
  EXPECT_EQ(respell("去南京", {"to", "", {}, Offsets{1, 3}}).slots[0].value, "南京");
  EXPECT_EQ(respell("for １２", {"seats", "", {}, Offsets{4, 6}}).slots[0],
            (Slot{"seats", "12", "１２", Offsets{4, 6}, {}, {}, SlotMatch::pattern}));
  EXPECT_THAT([] { respell("for two", {"seats", "", {}, Offsets{4, 7}}); },
              refuses<InputError>("cannot express", "\"seats\""));
}

TEST(Automaton, ARequiredSlotThatWasNotSaidIsMissing) {
  EXPECT_THAT(respell("for 2", {"seats", "", {}, Offsets{4, 5}}).missing,
              testing::ElementsAre("to"));
}

TEST(Automaton, TheHashIgnoresWhereAndHowAValueWasSaid) {
  const Setting setting(trip, {"New York City"}, "a b NYC a");
  const auto note = [](int start) { return Slot{"note", "", {}, Offsets{start, start + 1}}; };
  EXPECT_EQ(setting.hash(go({note(0), note(2)})), setting.hash(go({note(2), note(8)})));
  EXPECT_EQ(setting.hash(go({{"to", "", {}, Offsets{4, 7}}})),
            setting.hash(go({{"to", "New York City"}})));
  EXPECT_NE(setting.hash(go({note(0)})), setting.hash(go({note(2)})));
  EXPECT_NE(setting.hash(go({note(0)})), setting.hash(go({note(0), note(8)})));
}

TEST(Automaton, WhatCannotBeEnforcedIsRefused) {
  const auto checking = [](const std::string& lists) {
    return [=] {
      check_enforceable(Ontology::parse(lists + " domain d { intent i { s: v required } }"));
    };
  };
  EXPECT_THAT(checking("values v { }"),
              refuses<OntologyError>("slot \"s\" of d.i", "required, but its list is empty"));
  EXPECT_THAT(checking(R"(values v { " " })"), refuses<OntologyError>("blank"));
}

}  // namespace
}  // namespace espalier::test

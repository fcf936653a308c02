#include "decoder/labels/label_search.h"

#include <cmath>
#include <set>
#include <utility>

#include "grammar/brackets.h"
#include "grammar/validator.h"
#include "ontology/narrow.h"
#include "support/errors.h"
#include "support/random_cases.h"

namespace espalier::test {
namespace {

/// A tagger's labels, a request, one utterance and scores for it.
struct Tagging {
  Tagging(const Ontology& own, const Ontology& wanted, const std::vector<std::string>& learnt,
          const std::string& text)
      : request(wanted),
        grammar(Inventory(own, learnt), wanted),
        utterance(text),
        spans(grammar.rules().match(utterance)) {}

  const Inventory& inventory() const { return grammar.inventory(); }
  int item(SlotId slot) const {
    return static_cast<int>(inventory().intents().size()) + number(slot);
  }

  LabelSet labels() const { return {inventory(), span_labels, utterance_labels, counts}; }

  SearchResult search(const SearchOptions& options = {}) const {
    return search_labels(labels(), {tags, logits}, grammar.automaton(spans), options);
  }

  Frame frame(const Walk& walk) const { return frame_of(walk.actions, grammar, utterance, spans); }
  std::string best(const SearchOptions& options = {}) const {
    return print_brackets(frame(search(options).walks.at(0)));
  }

  /// Gives each token's `favourites`, in order, the probabilities 0.7 and 0.2.
  void favour(const std::vector<std::vector<int>>& favourites) {
    const int count = labels().tag_count();
    tags.assign(favourites.size() * count, std::log(0.001F));
    for (std::size_t token = 0; token < favourites.size(); ++token) {
      for (float probability = 0.7F; const int tag : favourites[token]) {
        tags[(token * count) + tag] = std::log(std::exchange(probability, 0.2F));
      }
    }
  }

  Ontology request;
  Grammar grammar;
  Utterance utterance;
  SpanTable spans;
  std::vector<Label> span_labels;
  std::vector<Label> utterance_labels;
  std::vector<LabelCount> counts;
  std::vector<float> tags;
  std::vector<float> logits;
};

/// A few labels of SL+CLF's kind if `tied`, and else of ReLa-Net's, with random scores.
void draw_labels(Tagging& task, bool tied, RandomCases& cases) {
  std::set<Label> spans;
  std::set<Label> whole;
  for (int draw = 0; draw < 3; ++draw) {
    const int intent = cases.below(task.inventory().intents().size());
    whole.insert({intent});
    if (const auto& slots = task.inventory().intents()[intent].slots; !slots.empty()) {
      const std::optional<int> owner = tied ? std::optional(intent) : std::nullopt;
      spans.insert({owner, task.item(cases.pick(slots))});
      if (!task.inventory().values().empty()) {
        whole.insert({owner, task.item(cases.pick(slots)), cases.pick(task.inventory().values())});
      }
    }
  }
  task.span_labels.assign(spans.begin(), spans.end());
  task.utterance_labels.assign(whole.begin(), whole.end());
  while (task.logits.size() < whole.size()) {
    task.logits.push_back(static_cast<float>(cases.below(6000) - 2500) / 1000);
  }
  while (task.tags.size() < task.utterance.size() * (1 + (2 * spans.size()))) {
    task.tags.push_back(static_cast<float>(-1 - cases.below(4000)) / 1000);
  }
}

/// One labelling, judged by the validator rather than by the grammar.
class Labelled {
 public:
  Labelled(const Tagging& task, const Validator& validator) : task_(task), validator_(validator) {}

  void add(const Label& label, const std::optional<TokenSpan>& span) {
    if (label.intent) {
      intents_.insert(*label.intent);
    }
    if (label.slot) {
      slots_.emplace_back(label, span);
    }
  }

  bool valid() const {
    return std::ranges::all_of(intents_, [&](int intent) { return allows(intent, {}); }) &&
           std::ranges::all_of(slots_, [&](const auto& entry) {
             return std::ranges::any_of(intents_, [&](int intent) {
               return entry.first.intent.value_or(intent) == intent &&
                      takes(intent, entry.first, entry.second);
             });
           });
  }

 private:
  bool allows(int intent, std::vector<Slot> slots) const {
    const auto& entry = task_.inventory().intents()[intent];
    Frame frame;
    frame.append(task_.inventory().domains()[entry.domain].name, {entry.name, std::move(slots)});
    return std::ranges::all_of(
        validator_.check(frame, task_.utterance.text()), [](const auto& fault) {
          return fault.code == "required_slot" || fault.code == "value_not_canonical";
        });
  }

  bool takes(int intent, const Label& label, const std::optional<TokenSpan>& span) const {
    const SlotId slot{label.slot.value_or(0) - task_.item(SlotId{0})};
    const auto& entry = task_.inventory().intents()[intent];
    if (std::ranges::count(entry.slots, slot) == 0) {
      return false;
    }
    const std::string& name = task_.inventory()[slot].name;
    if (span) {
      const std::string said(task_.utterance.text(*span));
      return allows(intent, {{name, said, {}, task_.utterance.offsets(*span)}});
    }
    const DomainSpec* domain =
        find_named(task_.request.domains, task_.inventory().domains()[entry.domain].name);
    const ValueRule& rule = find_named(find_named(domain->intents, entry.name)->slots, name)->rule;
    return std::ranges::any_of(rule.lists, [&](const std::string& list) {
      return std::ranges::count(find_named(task_.request.lists, list)->entries, label.value,
                                &ListEntry::value) > 0;
    });
  }

  const Tagging& task_;
  const Validator& validator_;
  std::set<int> intents_;
  std::vector<std::pair<Label, std::optional<TokenSpan>>> slots_;
};

/// The probability of the labelling that `code` numbers, and whether it is valid.
std::pair<double, bool> judge(const Tagging& task, const Validator& validator, int code) {
  Labelled labelled(task, validator);
  double probability = 1;
  for (std::size_t label = 0; label < task.logits.size(); ++label, code /= 2) {
    probability /= 1 + std::exp(code % 2 == 1 ? -task.logits[label] : task.logits[label]);
    if (code % 2 == 1) {
      labelled.add(task.utterance_labels[label], {});
    }
  }
  const int count = 1 + (2 * static_cast<int>(task.span_labels.size()));
  std::vector<int> tags;
  for (int token = 0; token < task.utterance.size(); ++token, code /= count) {
    probability *= std::exp(task.tags[(token * count) + tags.emplace_back(code % count)]);
  }
  for (int token = 0; token < task.utterance.size(); ++token) {
    const int first = token;
    if (tags[first] % 2 == 1) {
      while (token + 1 < task.utterance.size() && tags[token + 1] == tags[first] + 1) {
        ++token;
      }
      labelled.add(task.span_labels[tags[first] / 2], TokenSpan{first, token});
    } else if (tags[first] != 0) {
      return {probability, false};
    }
  }
  return {probability, labelled.valid()};
}

TEST(LabelSearch, AWideBeamEqualsEnumeration) {
  int constrained = 0;
  for (unsigned seed = 0; seed < 120; ++seed) {
    SCOPED_TRACE(seed);
    RandomCases cases(seed);
    const Ontology own = cases.ontology(2);
    const std::vector<std::string> learnt = cases.learnt_values(own);
    Tagging task(own, seed % 3 > 0 ? own : narrow(own, {own.domains[0].name}), learnt,
                 cases.utterance(3));
    if (task.utterance.size() > 3) {
      continue;
    }
    draw_labels(task, seed % 2 == 0, cases);
    const Validator validator(task.request);
    const double codes = std::pow(2, task.logits.size()) *
                         std::pow(task.labels().tag_count(), task.utterance.size());
    double best = 0;
    double best_valid = 0;
    for (int code = 0; code < codes; ++code) {
      const auto [probability, valid] = judge(task, validator, code);
      best = std::max(best, probability);
      best_valid = std::max(best_valid, valid ? probability : 0);
    }
    constrained += best_valid < best ? 1 : 0;

    const SearchResult result = task.search({.beam = 100'000, .n_best = 8});
    EXPECT_NEAR(result.walks.at(0).probability / best_valid, 1, 1e-4);
    EXPECT_NEAR(result.empty_probability / judge(task, validator, 0).first, 1, 1e-4);
    std::set<std::string> distinct;
    for (const Walk& walk : result.walks) {
      EXPECT_TRUE(validator.check(task.frame(walk), task.utterance.text()).empty());
      EXPECT_TRUE(distinct.insert(print_brackets(task.frame(walk))).second);
    }
  }
  EXPECT_GT(constrained, 40) << "the grammar seldom mattered, which shows little";
}

// The items are open, heat, thing, room and degrees.
const Ontology home = Ontology::parse(R"(
  values rooms { "hall" "all" }
  domain home {
    intent open { thing: span  room: rooms }
    intent heat { room: rooms  degrees: /\d+/ }
  })");
enum Tag { o, b_thing, i_thing, b_room, i_room, b_degrees };

/// With ReLa-Net's kind of labels.
struct Untied : Tagging {
  Untied(const std::string& text, std::vector<float> open_heat_all)
      : Tagging(home, home, {"all"}, text) {
    span_labels = {{.slot = 2}, {.slot = 3}, {.slot = 4}};
    utterance_labels = {{0}, {1}, {.slot = 3, .value = "all"}};
    logits = std::move(open_heat_all);
  }
};

TEST(LabelSearch, AnInsideTagFollowsItsBeginningAndValuesKeepTheirRules) {
  Untied task("back door warm", {5, 5, -5});
  task.favour({{i_thing, b_thing}, {i_thing}, {b_degrees, o}});
  EXPECT_EQ(task.best(), "{ home [ open ( thing = back door ) ] [ heat ] }");

  const Walk free =
      first_choices(task.labels(), {task.tags, task.logits}, task.grammar.automaton(task.spans));
  EXPECT_EQ(print_brackets(task.frame(free)),
            "{ home [ open ( thing = back door ) ( degrees = warm ) ] [ heat ] }");
  EXPECT_TRUE(free.malformed);
}

TEST(LabelSearch, FirstChoicesKeepASlotThatHasNoIntent) {
  Untied task("door", {-1, -1, -1});
  task.favour({{b_thing}});
  const Walk free =
      first_choices(task.labels(), {task.tags, task.logits}, task.grammar.automaton(task.spans));
  EXPECT_EQ(print_brackets(task.frame(free)), "{ home [ open ( thing = door ) ] }");
  EXPECT_EQ(free.placeholder, 0);
  EXPECT_TRUE(free.malformed);
}

TEST(LabelSearch, ASlotCanBringInTheIntentThatItNeeds) {
  Untied task("door 21", {5, -1, -5});
  task.favour({{b_thing}, {b_degrees}});
  EXPECT_EQ(task.best(), "{ home [ open ( thing = door ) ] [ heat ( degrees = 21 ) ] }");
  EXPECT_EQ(task.best({.beam = 1}), "{ home [ open ( thing = door ) ] }");
}

TEST(LabelSearch, ASlotGoesToItsUsualIntentThenToOneWithRoomAndThenReopens) {
  Untied task("hall hall hall", {5, 5, -5});
  task.counts = {{{0, 3}, 2}, {{1, 3}, 9}};
  task.favour({{b_room}, {b_room}, {b_room}});
  EXPECT_EQ(task.best(),
            "{ home [ heat ( room = hall ) ] [ open ( room = hall ) ] [ heat ( room = hall ) ] }");
}

TEST(LabelSearch, ALimitLeavesTheLikeliestFrameWithinItAndMarksIt) {
  Untied task("door gate", {5, -5, 4});
  task.favour({{b_thing}, {b_thing, o}});
  EXPECT_EQ(task.best(),
            "{ home [ open ( thing = door ) ( room = all ) ] [ open ( thing = gate ) ] }");
  EXPECT_FALSE(task.search({.max_steps = 11}).walks[0].truncated);
  EXPECT_EQ(task.best({.max_steps = 10}), "{ home [ open ( thing = door ) ( room = all ) ] }");
  EXPECT_TRUE(task.search({.max_steps = 10}).walks[0].truncated);
}

TEST(LabelSet, MarksKeepTheFirstOfOverlappingSpans) {
  const Untied task("a b c", {});
  const Filling thing{false, {0, 1}, SlotId{0}};
  const Filling degrees{false, {1, 2}, SlotId{2}};
  const Filling everywhere{true, {}, SlotId{1}, ValueId{0}};
  const std::vector<Clause> frame = {{IntentId{0}, {thing}}, {IntentId{1}, {degrees, everywhere}}};
  const Marks untied = task.labels().marks_of(frame, 3);
  EXPECT_THAT(untied.tags, testing::ElementsAre(b_thing, i_thing, o));
  EXPECT_THAT(untied.utterance, testing::ElementsAre(0, 1, 2));

  // Here the tag says that there is an `open`, so only `heat` needs its own label.
  const LabelSet tied(task.inventory(), std::vector<Label>{{0, 2}}, std::vector<Label>{{0}, {1}},
                      {});
  EXPECT_THAT(tied.marks_of(frame, 3).utterance, testing::ElementsAre(1));
}

TEST(LabelSet, RefusesLabelsThatMeanNothing) {
  const Inventory inventory(home, {"all"});
  const auto with = [&](const std::vector<Label>& spans, const std::vector<Label>& whole) {
    return [&inventory, spans, whole] { return LabelSet(inventory, spans, whole, {}); };
  };
  EXPECT_THAT(with({{0}}, {}), refuses<Error>("span label 0", "must name a slot"));
  EXPECT_THAT(with({{0, 4}}, {}), refuses<Error>(R"("open" has no slot "degrees")"));
  EXPECT_THAT(with({{.slot = 1}}, {}), refuses<Error>("item 1 is not a slot"));
  EXPECT_THAT(with({}, {{0}, {0}}), refuses<Error>("utterance label 1", "repeats"));
  EXPECT_THAT(with({}, {{2}}), refuses<Error>("item 2 is not an intent"));
  EXPECT_THAT(with({}, {{0, 3}}), refuses<Error>("a slot and its value"));
  EXPECT_THAT(with({}, {{0, 3, "hall"}}), refuses<Error>("never implied"));
}

}  // namespace
}  // namespace espalier::test

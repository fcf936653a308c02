#include "grammar/value_checker.h"

#include <fmt/format.h>
#include <algorithm>
#include <functional>
#include <mutex>
#include <set>

#include "grammar/enforceable.h"
#include "grammar/loose_keys.h"
#include "io/quoting.h"
#include "io/strings.h"
#include "io/unicode.h"
#include "ontology/value_types.h"
#include "values/resolved.h"

namespace espalier {
namespace {

std::string about(const Slot& slot, const std::string& cause) {
  return fmt::format("slot {}: {} {}", quote(slot.name), quote(slot.value), cause);
}

/// What the rule does not take, in words.
std::string refusal_of(const std::string& value, const ValueRule& rule) {
  std::string refusal = "is in none of the slot's lists and patterns";
  for (const TypeRule& type : rule.types) {
    refusal += ", and is no " + print_type(type);
  }
  const auto has_ascii_class = [](const std::string& pattern) {
    return pattern.find("\\w") != std::string::npos || pattern.find("\\d") != std::string::npos;
  };
  if (std::ranges::any_of(value, [](unsigned char byte) { return byte > 0x7f; }) &&
      std::ranges::any_of(rule.patterns, has_ascii_class)) {
    refusal += R"( (\w and \d match only ASCII; for any script, write \pL and \p{Nd}))";
  }
  return refusal;
}

/// How `given` differs from what the words mean, if it does.
std::optional<std::string> difference(const Resolved& given, const Resolved& meant, bool located) {
  if (given.type != meant.type) {
    return fmt::format("has the type {}, not {}", name_of(meant.type), name_of(given.type));
  }
  if (given.relation != meant.relation) {
    return meant.relation ? fmt::format("has the relation {}", quote(name_of(*meant.relation)))
                          : "has no relation";
  }
  for (const auto& [name, member] : {std::pair{"recurrence", &Resolved::recurrence},
                                     {"digits", &Resolved::digits},
                                     {"unit", &Resolved::unit}}) {
    // A unit may have been said beside words whose neighbours are not known.
    const bool may_differ =
        member == &Resolved::unit && (given.unit.empty() || (meant.unit.empty() && !located));
    if (given.*member != meant.*member && !may_differ) {
      return (meant.*member).empty() ? fmt::format("has no {}", name)
                                     : fmt::format("has the {} {}", name, quote(meant.*member));
    }
  }
  if (!is_same_value(given, meant)) {
    return given.type == ValueType::time
               ? fmt::format("means {} to {}, at the grain {}", meant.time.start, meant.time.end,
                             name_of(meant.time.grain))
               : fmt::format("means {}, not {}", meant.value, given.value);
  }
  for (const TimeRange& other : given.others) {
    if (std::ranges::none_of(meant.others, std::bind_front(is_same_range, other))) {
      return fmt::format("has no other reading from {} to {}", other.start, other.end);
    }
  }
  return std::nullopt;
}

}  // namespace

/// The words of a slot, among their neighbours if those are known.
class ValueChecker::Words {
 public:
  Words(const Slot& slot, const Utterance* located_in, const std::string& language)
      : text_(slot.raw.value_or(slot.value)), language_(language) {
    if (located_in != nullptr && slot.offsets) {
      input_ = located_in;
      offsets_ = *slot.offsets;
    }
  }

  const std::string& text() const { return text_; }

  bool cut_a_number() const { return place().numbers.is_cut_by(place().span); }

  bool have_a_type(const std::vector<TypeRule>& types) const {
    const auto& [utterance, span, numbers] = place();
    return ValueReader::of(language_).type_of(types, utterance, numbers, span) != nullptr;
  }

  std::optional<Resolved> resolve(const std::vector<TypeRule>& types, const Now& now,
                                  const SharedDay& day) const {
    const auto& [utterance, span, numbers] = place();
    return ValueReader::of(language_).resolve(types, utterance, numbers, span, now, day);
  }

  void add_day(const std::vector<TypeRule>& types, SharedDay& day) const {
    const auto& [utterance, span, numbers] = place();
    ValueReader::of(language_).add_day(types, utterance, numbers, span, day);
  }

 private:
  struct Place {
    Utterance utterance;
    TokenSpan span;
    SpokenNumbers numbers = {};
  };

  /// It is worked out only for the slots that need it. The words must not be blank.
  const Place& place() const {
    if (!place_ && input_ != nullptr) {
      Utterance whole(input_->text());
      if (const auto span = whole.covering(offsets_); span && whole.folded(*span) == fold(text_)) {
        place_.emplace(std::move(whole), *span);
        place_->numbers = ValueReader::of(language_).numbers(place_->utterance);
      }
    }
    if (!place_) {
      Utterance alone(text_);
      const TokenSpan all{0, alone.size() - 1};
      place_.emplace(std::move(alone), all);
      place_->numbers = ValueReader::of(language_).numbers(place_->utterance);
    }
    return *place_;
  }

  std::string text_;
  const std::string& language_;
  const Utterance* input_ = nullptr;
  Offsets offsets_;
  mutable std::optional<Place> place_;
};

/// A list, which is indexed when a slot first needs it.
class ValueChecker::List {
 public:
  struct Index {
    Spellings values;
    /// Places in `values`, by folded form and by loose key.
    TextMap<std::vector<int>> exact;
    TextMap<std::vector<int>> loose;
  };

  explicit List(std::shared_ptr<const ValueList> written) : written_(std::move(written)) {}

  bool is_exact() const { return written_->exact; }

  const Index& index(const std::string& language) const {
    std::call_once(indexed_, [&] { index_ = index_of(*written_, ValueReader::of(language)); });
    return index_;
  }

 private:
  static Index index_of(const ValueList& list, const ValueReader& reader) {
    Index index;
    std::vector<std::string> values;
    const auto add_form = [&](const std::string& form) {
      const Utterance words(form);
      const int place = static_cast<int>(values.size()) - 1;
      index.exact[words.folded()].push_back(place);
      for (const std::string& key : LooseKeys::of(words, reader)) {
        index.loose[key].push_back(place);
      }
    };
    for (const ListEntry& entry : list.entries) {
      add_form(values.emplace_back(entry.value));
      std::ranges::for_each(entry.synonyms, add_form);
    }
    index.values = Spellings(std::move(values));
    return index;
  }

  std::shared_ptr<const ValueList> written_;
  mutable std::once_flag indexed_;
  mutable Index index_;
};

ValueChecker::ValueChecker(const std::shared_ptr<const Ontology>& ontology)
    : language_(ontology->language) {
  Lists lists;
  for (const ValueList& list : ontology->lists) {
    lists[list.name] = std::make_shared<List>(std::shared_ptr<const ValueList>(ontology, &list));
  }
  lists_ = std::make_shared<Lists>(std::move(lists));
  Patterns patterns;
  compile_patterns(*ontology, patterns);
  patterns_ = std::make_shared<Patterns>(std::move(patterns));
}

ValueChecker ValueChecker::with(const std::vector<ValueList>& lists, ListEffect effect,
                                std::optional<Now> now) const {
  ValueChecker changed = *this;
  for (const ValueList& list : lists) {
    changed.overlay_[list.name] =
        std::make_shared<List>(std::make_shared<ValueList>(without_blanks(list)));
  }
  changed.effect_ = effect;
  changed.now_ = now;
  return changed;
}

ValueRule ValueChecker::rule_of(const SlotSpec& slot) const {
  if (!overlay_.contains(slot.name) || lists_->contains(slot.name)) {
    return slot.rule;
  }
  ValueRule rule = effect_ == ListEffect::adds ? slot.rule : ValueRule();
  rule.lists.push_back(slot.name);
  return rule;
}

auto ValueChecker::lists_of(const ValueRule& rule) const -> std::vector<const List*> {
  std::vector<const List*> all;
  for (const std::string& name : rule.lists) {
    const auto own = lists_->find(name);
    const auto brought = overlay_.find(name);
    if (own != lists_->end() && (brought == overlay_.end() || effect_ == ListEffect::adds)) {
      all.push_back(own->second.get());
    }
    if (brought != overlay_.end()) {
      all.push_back(brought->second.get());
    }
  }
  return all;
}

ValueChecker::Entries ValueChecker::entries_for(const std::string& words,
                                                const ValueRule& rule) const {
  Entries found;
  const auto look_up = [&](const std::vector<std::string>& keys, auto List::Index::* by_key) {
    for (const List* list : lists_of(rule)) {
      const List::Index& index = list->index(language_);
      std::set<int> places;
      for (const std::string& key : keys) {
        if (const auto entry = (index.*by_key).find(key); entry != (index.*by_key).end()) {
          places.insert(entry->second.begin(), entry->second.end());
        }
      }
      std::ranges::transform(places, std::back_inserter(found.values),
                             [&](int place) { return index.values.names()[place]; });
    }
  };
  if (rule.lists.empty()) {
    return found;
  }
  // To some models, words that fold in two ways are only loosely the entry.
  const Utterance text(words);
  look_up({text.folded()}, &List::Index::exact);
  if (found.values.empty() || foldings(words).size() > 1) {
    found.loose = true;
    found.values.clear();
    look_up(LooseKeys::of(text, ValueReader::of(language_)), &List::Index::loose);
  }
  return found;
}

ValueChecker::Entries ValueChecker::similar_entries(const Slot& slot, ValueRule rule) const {
  std::erase_if(rule.lists, [&](const std::string& name) {
    const auto is_exact = [&](const Lists& lists) {
      return lists.contains(name) && lists.at(name)->is_exact();
    };
    return is_exact(*lists_) || is_exact(overlay_);
  });
  Entries found{.loose = true};
  std::vector<std::string> claimed = slot.candidates;
  claimed.push_back(slot.value);
  for (const std::string& value : claimed) {
    if (std::ranges::count(entries_for(value, rule).values, value) > 0) {
      found.values.push_back(value);
    }
  }
  return found;
}

bool ValueChecker::matches_pattern(const std::string& words, const ValueRule& rule) const {
  return std::ranges::any_of(rule.patterns, [&](const std::string& source) {
    return std::ranges::any_of(foldings(words), [&](const std::string& folded) {
      return patterns_->at(source).matches(folded);
    });
  });
}

void ValueChecker::add_day(const Slot& slot, const ValueRule& rule, const Utterance* input,
                           bool located, SharedDay& day) const {
  if (const Words words(slot, located ? input : nullptr, language_); !fold(words.text()).empty()) {
    words.add_day(rule.types, day);
  }
}

std::optional<Violation> ValueChecker::check(const Slot& slot, const ValueRule& rule,
                                             const Utterance* input, bool located,
                                             const SharedDay& day) const {
  const Words words(slot, located ? input : nullptr, language_);
  const std::string folded = fold(words.text());
  if (folded.empty()) {
    return Violation{"blank_value", about(slot, "is blank")};
  }
  const bool said =
      input == nullptr || located || input->folded().find(folded) != std::string::npos;
  const Entries entries = slot.match == SlotMatch::similar && slot.raw && located
                              ? similar_entries(slot, rule)
                              : entries_for(words.text(), rule);
  if (auto refused = check_value(slot, rule, words, entries, said)) {
    return refused;
  }
  for (const std::string& candidate : slot.candidates) {
    if (std::ranges::count(entries.values, candidate) == 0) {
      return Violation{"wrong_candidate",
                       about(slot, "cannot mean the candidate " + quote(candidate))};
    }
  }
  if (!slot.resolved) {
    return std::nullopt;
  }
  const Resolved& given = *slot.resolved;
  const std::optional<Now> now = now_ ? now_ : Now::read(given.now);
  if (given.type == ValueType::time && !now &&
      std::ranges::count(rule.types, ValueType::time, &TypeRule::type) > 0) {
    return std::nullopt;
  }
  const std::optional<Resolved> meant = words.resolve(rule.types, now.value_or(Now()), day);
  const std::optional<std::string> fault =
      meant ? difference(given, *meant, located) : "is read by none of the slot's types";
  return fault ? std::optional(Violation{"wrong_resolved", about(slot, *fault)}) : std::nullopt;
}

std::optional<Violation> ValueChecker::check_value(const Slot& slot, const ValueRule& rule,
                                                   const Words& words, const Entries& entries,
                                                   bool said) const {
  const auto folds_alike = [&](const std::string& text) {
    return text == slot.value || fold(text) == fold(slot.value);
  };
  const bool verbatim = folds_alike(words.text()) || nfkc(words.text()) == slot.value ||
                        nfkc_of_value(words.text()) == slot.value;
  const bool cut = (!entries.values.empty() || !rule.types.empty()) && words.cut_a_number();
  const bool listed = !cut && std::ranges::any_of(entries.values, folds_alike);
  const bool copyable = rule.span || (slot.child && !rule.children.empty()) ||
                        ((!cut || rule.types.empty()) && matches_pattern(words.text(), rule)) ||
                        (!rule.types.empty() && words.have_a_type(rule.types));
  // Words that are exactly an entry mean it, even where a span would take them too.
  const bool is_entry = !cut && !entries.values.empty() && !entries.loose;
  // A child's words are always said.
  if (listed && (said || !(slot.raw || slot.child))) {
    return std::nullopt;
  }
  if (!is_entry && copyable && verbatim && said) {
    return std::nullopt;
  }
  if (slot.raw && !said) {
    return Violation{"value_not_said",
                     about(slot, "comes from " + quote(*slot.raw) + ", which was not said")};
  }
  if (cut) {
    return Violation{"value_cuts_number", about(slot, "is only part of the number that was said")};
  }
  if (!entries.values.empty() && (is_entry || !copyable)) {
    const std::string& canonical = entries.values.front();
    return Violation{"value_not_canonical",
                     about(slot, "should be the list's value " + quote(canonical)),
                     {},
                     canonical};
  }
  if (!verbatim) {
    return Violation{"value_not_allowed",
                     about(slot, "is not what " + quote(words.text()) + " means")};
  }
  if (!slot.child && !rule.children.empty() && !rule.takes_words()) {
    return Violation{"missing_child",
                     about(slot, "needs a child, which is " + join(rule.children, " or "))};
  }
  std::vector<std::string> closest_of_each;
  for (const List* list : lists_of(rule)) {
    if (std::optional<std::string> closest = list->index(language_).values.closest(slot.value)) {
      closest_of_each.push_back(*std::move(closest));
    }
  }
  const std::string refusal =
      copyable ? "was neither said nor listed" : refusal_of(slot.value, rule);
  return perhaps_a_slip(copyable ? "value_not_said" : "value_not_allowed", about(slot, refusal),
                        slot.value, closest_of_each);
}

}  // namespace espalier

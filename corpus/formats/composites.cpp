#include "corpus/formats/composites.h"

#include <fmt/format.h>
#include <set>

#include "corpus/builtin_entities.h"
#include "grammar/each_slot.h"
#include "io/limits.h"
#include "io/quoting.h"
#include "ontology/narrow.h"
#include "ontology/pattern.h"
#include "ontology/value_types.h"
#include "values/reader.h"

namespace espalier {

/// Matches entries against the words of one row.
class Composites::Matcher {
 public:
  Matcher(const Composites& composites, const Entities& entities, const std::string& input)
      : entries_(composites.entries_), entities_(entities), text_(input) {}

  /// The group that the words at `offsets` are, which is named as `entity` is.
  Child group_at(const std::string& entity, Offsets offsets) {
    const std::optional<TokenSpan> span = text_.covering(offsets);
    // An entity that takes any words has its turn only if the known ones match nothing.
    for (const bool lenient : {false, true}) {
      lenient_ = lenient;
      if (Child group = span ? group_of(entity, *span, 2) : Child()) {
        return group;
      }
    }
    return {};
  }

 private:
  /// Entries may refer to each other in a circle.
  static constexpr int most_trials = 100'000;

  Child group_of(const std::string& entity, TokenSpan span, int depth) {
    const auto own = entries_.find(entity);
    if (own == entries_.end() || depth > Limits::tree_depth) {
      return {};
    }
    for (const Entry& entry : own->second) {
      if (Intent group{entity}; match(entry.phrases, span, depth, group.slots)) {
        return group;
      }
    }
    return {};
  }

  /// Whether `phrases` are just the tokens of `span`, which may be none. If so, adds their slots.
  bool match(std::span<const Phrase> phrases, TokenSpan span, int depth, std::vector<Slot>& slots) {
    if (phrases.empty() || ++trials_ > most_trials) {
      return phrases.empty() && span.first > span.last;
    }
    const Phrase& phrase = phrases.front();
    if (phrase.slot.empty() && fold(phrase.text).empty()) {
      return match(phrases.subspan(1), span, depth, slots);
    }
    for (TokenSpan own = span; own.last >= own.first; --own.last) {
      Slot slot{phrase.slot, std::string(text_.text(own)), std::nullopt, text_.offsets(own)};
      slot.child = group_of(phrase.entity, own, depth + 1);
      const bool fits = phrase.slot.empty() ? text_.folded(own) == fold(phrase.text)
                                            : slot.child || takes(phrase.entity, own);
      if (fits && match(phrases.subspan(1), {own.last + 1, span.last}, depth, slots)) {
        slots.insert(slots.begin(), phrase.slot.empty() ? 0 : 1, slot);
        return true;
      }
    }
    return false;
  }

  bool takes(const std::string& name, TokenSpan span) const {
    if (const std::optional<ValueType> type = type_of_builtin_entity(name);
        type && has_type(entities_.language, *type)) {
      const ValueReader& reader = ValueReader::of(entities_.language);
      const TypeRule rule{*type};
      return lenient_ || reader.type_of({&rule, 1}, text_, reader.numbers(text_), span) != nullptr;
    }
    const auto known = entities_.by_name.find(name);
    if (known == entities_.by_name.end() || is_builtin_entity(name)) {
      return true;
    }
    const Entity& entity = known->second;
    const auto matches = [&](const std::string& pattern) {
      return Pattern(pattern).matches(text_.folded(span));
    };
    return (lenient_ && entity.open && !entries_.contains(name)) ||
           entity.glossary.find(text_.text(span)) != nullptr ||
           std::ranges::any_of(entity.patterns, matches);
  }

  const std::map<std::string, std::vector<Entry>>& entries_;
  const Entities& entities_;
  Utterance text_;
  bool lenient_ = false;
  int trials_ = 0;
};

void Composites::add_entry(const std::string& entity, std::vector<Phrase> phrases,
                           const std::string& place) {
  entries_[entity].push_back({std::move(phrases), place});
}

void Composites::take_apart(std::span<Record> rows, Agent& agent, Corpus& corpus) const {
  if (entries_.empty()) {
    return;
  }
  std::set<std::string> intents;
  for (const Record& row : rows) {
    for_each_request(row.frame,
                     [&](const Domain&, const Intent& own) { intents.insert(own.name); });
  }
  const auto group_name = [&](const std::string& entity) {
    const bool has_list = !corpus.entities.by_name.at(entity).glossary.entries().empty();
    return has_list || intents.contains(entity) ? entity + " group" : entity;
  };
  for (const auto& [entity, entries] : entries_) {
    for (const Entry& entry : entries) {
      for (const Phrase& part : entry.phrases) {
        if (!part.slot.empty() &&
            !corpus.entities.of_slot.contains({group_name(entity), part.slot})) {
          agent.declare_slot(group_name(entity), part.slot, part.entity, entry.place);
          find_or_add(corpus.entities.declared_slots[group_name(entity)], part.slot);
        }
      }
    }
  }
  for (Record& row : rows) {
    for_each_request(row.frame, [&](const Domain& domain, Intent& intent) {
      for (Slot& slot : intent.slots) {
        const std::string& entity = *corpus.entities.name_for(domain.name, intent.name, slot.name);
        if (!entries_.contains(entity) ||
            corpus.entities.by_name.at(entity).glossary.find(slot.value) != nullptr) {
          continue;
        }
        slot.child = Matcher(*this, corpus.entities, row.input)
                         .group_at(entity, slot.offsets.value_or(Offsets{}));
        if (slot.child) {
          for_each_in_tree(*slot.child, [&](Intent& group, const Intent* /*parent*/) {
            group.name = group_name(group.name);
          });
        } else {
          corpus.warn(row.place,
                      fmt::format("no entry of the entity {} matches {}, so it stays whole",
                                  quote(entity), quote(slot.value)));
        }
      }
    });
  }
}

}  // namespace espalier

#include "augment/speech/conditions.h"

#include <algorithm>

#include "augment/edit.h"
#include "values/reader.h"

namespace espalier {
namespace {

bool takes(const ValueRule& rule, const std::string& words, const std::string& language) {
  const Utterance text(words);
  const ValueReader& reader = ValueReader::of(language);
  return rule.span ||
         reader.type_of(rule.types, text, reader.numbers(text), {0, text.size() - 1}) != nullptr;
}

/// Whether a list or a pattern of `rule` might take `words`, which only the user's rows can teach.
bool may_match(const ValueRule& rule, const std::string& words, const Ontology& ontology) {
  const auto is_said = [&](const std::string& entry) {
    return fold(words).find(fold(entry)) != std::string::npos;
  };
  const auto has_them = [&](const std::string& list) {
    return std::ranges::any_of(
        find_named(ontology.lists, list)->entries, [&](const ListEntry& entry) {
          return is_said(entry.value) || std::ranges::any_of(entry.synonyms, is_said);
        });
  };
  return !rule.patterns.empty() || std::ranges::any_of(rule.lists, has_them);
}

}  // namespace

bool settle_condition(const Plan& plan, RealRows& real, SyntheticRow& made) {
  const bool is_delay = made.placements.contains("delay");
  const auto said = made.placements.find(is_delay ? "delay" : "condition");
  if (said == made.placements.end() || real.has(key_of(spoken_words(made.record.input)))) {
    return false;
  }
  const Offsets words = said->second;
  for (const Excerpts& command : plan) {
    const Sentence& sentence = *command.sentence;
    const IntentTraits& traits = real.traits(sentence);
    const auto placed = made.placements.find(&command == &plan[0] ? "request" : "other");
    if (command.meant || (placed == made.placements.end() && &command != &plan[0])) {
      continue;
    }
    const bool follows = placed == made.placements.end() || placed->second.start < words.start;
    if ((is_delay ? traits.takes_times : traits.takes_conditions) ||
        (follows && real.is_open_ended(sentence))) {
      return false;
    }
  }

  const Sentence& lead = *plan.front().sentence;
  const SlotSpec* slot = real.traits(lead).condition;
  const std::string text = text_at(made.record.input, words);
  if (slot == nullptr || !takes(slot->rule, text, real.ontology().language)) {
    return slot == nullptr || !may_match(slot->rule, text, real.ontology());
  }
  const auto request = made.placements.find("request");
  if (request == made.placements.end()) {
    return false;
  }
  made.record.frame = lead.record.frame;
  shift_slots(made.record.frame, request->second.start - lead.words.front().offsets.start);
  add_slot({slot->name}, words, made.record);
  return true;
}

}  // namespace espalier

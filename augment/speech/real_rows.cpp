#include "augment/speech/real_rows.h"

#include <functional>

#include "ontology/narrow.h"
#include "records/each_slot.h"

namespace espalier {
namespace {

/// How many of some rows show something.
struct Frequency {
  int with = 0;
  int all = 0;

  void add(bool shows) {
    with += shows ? 1 : 0;
    ++all;
  }

  double share() const { return static_cast<double>(with) / std::max(all, 1); }
};

}  // namespace

RealRows::RealRows(const std::vector<Record>& rows, const std::vector<Sentence>& sentences,
                   const Ontology& ontology, const Lexicon& lexicon) {
  std::map<std::pair<std::string, std::string>, Frequency> questions;
  std::map<SlotNames, Frequency> conjunctions;
  std::map<SlotNames, Frequency> long_values;
  for (const Sentence& sentence : sentences) {
    const std::string& key = *keys_.insert(key_of(sentence.words)).first;
    lines_[sentence.domain().name][sentence.intent().name] += ' ' + key + " \n";
    questions[{sentence.domain().name, sentence.intent().name}].add(sentence.mood ==
                                                                    Sentence::Mood::question);
    const auto count = [&](const Domain& domain, const Intent& intent, const Slot& slot) {
      if (slot.offsets) {
        const std::span words = sentence[sentence.words_of(slot)];
        conjunctions[{domain.name, intent.name, slot.name}].add(
            lexicon.conjunction.is_among(words));
        long_values[{domain.name, intent.name, slot.name}].add(words.size() >= 5);
      }
    };
    for_each_slot(sentence.record.frame, count);
  }
  for (const Record& row : rows) {
    if (row.frame.empty()) {
      keys_.insert(key_of(Sentence(row, lexicon).words));
    }
  }
  for (const auto& [names, joined] : conjunctions) {
    const bool repeated = find_slot(ontology, names[0], names[1], names[2])->repeated;
    traits_[names] = {.repeated = repeated,
                      .takes_several = repeated || joined.share() > 0.02,
                      .has_long_values = long_values[names].share() > 0.05};
    if (questions[{names[0], names[1]}].share() > 0.25) {
      asked_about_[names[0]].insert(names[2]);
    }
  }
}

const RealRows::Uses& RealRows::uses_of(const std::string& domain, const std::string& phrase) {
  const auto [entry, added] = uses_.try_emplace({domain, phrase});
  Uses& uses = entry->second;
  if (!added) {
    return uses;
  }
  const std::string wanted = ' ' + phrase + ' ';
  // `find` would stop at every space.
  const std::boyer_moore_horspool_searcher searcher(wanted.begin(), wanted.end());
  for (const auto& [intent, lines] : lines_[domain]) {
    const auto next_from = [&](std::ptrdiff_t first) {
      return searcher(lines.begin() + first, lines.end()).first - lines.begin();
    };
    for (auto at = next_from(0); at < std::ssize(lines); at = next_from(at + 1)) {
      const std::size_t start = at + wanted.size();
      const std::size_t line_end = std::max(lines.find('\n', start) - 1, start);
      const std::size_t end = std::min(lines.find(' ', lines.find(' ', start) + 1), line_end);
      uses.intents.insert(intent);
      uses.is_a_row |= (at == 0 || lines[at - 1] == '\n') && lines[start] == '\n';
      uses.followers.insert(lines.substr(start, end - start));
    }
  }
  return uses;
}

bool RealRows::has_before(const Sentence& like, const std::string& phrase,
                          const std::string& next) {
  return uses_of(like.domain().name, phrase).followers.contains(next);
}

bool RealRows::has_within(const Sentence& like, const std::string& phrase) {
  const Uses& uses = uses_of(like.domain().name, phrase);
  return uses.is_a_row || uses.intents.contains(like.intent().name);
}

bool RealRows::has_questions(const Sentence& like) const {
  const auto slots = asked_about_.find(like.domain().name);
  const auto is_asked_about = [&](const Slot& slot) { return slots->second.contains(slot.name); };
  return slots != asked_about_.end() &&
         (like.intent().slots.empty() || std::ranges::any_of(like.intent().slots, is_asked_about));
}

const RealRows::SlotTraits& RealRows::traits(const Sentence& sentence, const Slot& slot) const {
  return traits_.at({sentence.domain().name, sentence.intent().name, slot.name});
}

}  // namespace espalier

#include "augment/speech/real_rows.h"

#include <functional>

#include "augment/expand.h"
#include "augment/sample.h"
#include "grammar/each_slot.h"

namespace espalier {

RealRows::RealRows(const std::vector<Record>& located, Ontology ontology, Phrases phrases)
    : ontology_(std::move(ontology)), phrases_(std::move(phrases)) {
  for (const Record& row : located) {
    Sentence sentence(row, lexicon_);
    const std::string& key = *keys_.insert(key_of(sentence.words)).first;
    if (row.frame.intent_count() > 0) {
      lines_[sentence.domain().name][sentence.intent().name] += ' ' + key + " \n";
      sentences_.push_back(std::move(sentence));
    }
  }
  std::map<std::pair<std::string, std::string>, std::vector<const Sentence*>> by_intent;
  for (const Sentence& sentence : sentences_) {
    by_intent[{sentence.domain().name, sentence.intent().name}].push_back(&sentence);
    for (const Slot* slot : sentence.slots_in({0, sentence.size()})) {
      const WordRange words = sentence.words_of(*slot);
      if (sentence.mood == Sentence::Mood::command && words.size() <= 2 &&
          (lexicon_.article.empty() ||
           lexicon_.article.at_end_of(sentence[{0, words.first}]) > 0)) {
        things_.push_back(key_of(sentence[words]));
      }
    }
  }
  for (const auto& [names, rows] : by_intent) {
    const auto& [domain, intent] = names;
    const IntentSpec& spec = *find_named(find_named(ontology_.domains, domain)->intents, intent);
    const IntentTraits& traits = traits_[names] = traits_of(spec, rows, lexicon_);
    for (const auto& [slot, own] : traits.slots) {
      if (traits.questions > 0.25) {
        asked_about_[domain].insert(slot);
      }
    }
  }
}

WordSource RealRows::things(std::mt19937_64& random) const {
  return [this, &random] { return things_.empty() ? made_up_word(random) : pick(things_, random); };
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

const IntentTraits& RealRows::traits(const Sentence& sentence) const {
  return traits_.at({sentence.domain().name, sentence.intent().name});
}

SlotTraits RealRows::traits(const Sentence& sentence, const Slot& slot) const {
  const std::map<std::string, SlotTraits>& slots = traits(sentence).slots;
  const auto found = slots.find(slot.name);
  return found == slots.end() ? SlotTraits() : found->second;
}

bool RealRows::is_open_ended(const Sentence& sentence) const {
  bool found = false;
  for_each_slot(sentence.record.frame, [&](const Domain& domain, const Intent& intent,
                                           const Slot& slot) {
    const auto own = traits_.find({domain.name, intent.name});
    if (slot.offsets && sentence.words_of(slot).past == sentence.size() && own != traits_.end()) {
      const auto used = own->second.slots.find(slot.name);
      found |= used != own->second.slots.end() &&
               (used->second.has_long_values || used->second.is_quoted);
    }
  });
  return found;
}

}  // namespace espalier

#include "augment/foreign_words.h"

#include <algorithm>

#include "augment/edit.h"
#include "augment/expand.h"
#include "augment/sample.h"
#include "augment/speech/sentence.h"
#include "io/unicode.h"
#include "ontology/narrow.h"

namespace espalier {
namespace {

/// Enough to settle what unknown words cost where the held-out rows have few, and too few to
/// outweigh a large dev set.
constexpr int rows_of_each_kind = 30;
/// The share of all sentences that are taken to have a clause which changes their request.
constexpr double with_harmful_clause = 0.2;

bool replace_asking_word(Record& row, const std::string& word, std::mt19937_64& random) {
  const Sentence sentence(row);
  if (sentence.size() == 0) {
    return false;
  }
  const Offsets place = pick(sentence.words, random).offsets;
  return !has_slot_at(row.frame, place) && replace(row, place, word);
}

bool replace_open_value(Record& row, const std::string& word, const Ontology& ontology,
                        std::mt19937_64& random) {
  Domain& domain = row.frame.domains.front();
  Intent& intent = domain.intents.front();
  if (intent.slots.empty()) {
    return false;
  }
  Slot& slot = intent.slots[random() % intent.slots.size()];
  const SlotSpec* spec = find_slot(ontology, domain.name, intent.name, slot.name);
  slot.raw.reset();
  return slot.offsets && spec != nullptr && spec->rule.span && spec->rule.types.empty() &&
         !slot.child && is_free(row.frame, *slot.offsets) && replace(row, *slot.offsets, word);
}

void add_clause(Record& row, const std::string& clause, std::mt19937_64& random) {
  if (chance(0.3, random)) {
    row.input = clause + ' ' + row.input;
    shift_slots(row.frame, count_code_points(clause) + 1);
  } else {
    const int length = std::min(unclosed_length(row), count_code_points(row.input));
    row.input = text_at(row.input, {0, length}) + ' ' + clause;
  }
}

}  // namespace

std::vector<Record> with_foreign_words(const std::vector<Record>& located, const Ontology& ontology,
                                       const std::vector<std::string>& dictionary, double novelty,
                                       std::mt19937_64& random) {
  const auto words = [&](std::uint64_t most) {
    std::string all;
    for (auto left = 1 + (random() % most); left > 0; --left) {
      all += dictionary.empty() ? made_up_word(random) : pick(dictionary, random);
      all += left > 1 ? " " : "";
    }
    return all;
  };
  std::vector<Record> rows;
  const auto add_some = [&](int count, const auto& change) {
    for (int wanted = count, draws = 20 * count; wanted > 0 && draws > 0 && !located.empty();
         --draws) {
      if (Record row = pick(located, random); row.frame.intent_count() > 0 && change(row)) {
        rows.push_back(std::move(row));
        --wanted;
      }
    }
  };
  add_some(rows_of_each_kind,
           [&](Record& row) { return replace_asking_word(row, words(2), random); });
  add_some(rows_of_each_kind,
           [&](Record& row) { return replace_open_value(row, words(2), ontology, random); });
  add_some(rows_of_each_kind, [&](Record& row) {
    add_clause(row, words(3), random);
    row.frame = {};
    return true;
  });
  add_some(static_cast<int>(rows_of_each_kind * novelty / with_harmful_clause), [&](Record& row) {
    add_clause(row, words(2), random);
    return true;
  });
  add_some(rows_of_each_kind, [&](Record& row) {
    row = {words(6), chance(novelty / 3, random) ? row.frame : Frame()};
    return true;
  });
  return rows;
}

}  // namespace espalier

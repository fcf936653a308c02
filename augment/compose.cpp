#include "augment/compose.h"

#include <array>
#include <utility>

#include "augment/edit.h"
#include "augment/sample.h"
#include "augment/speech/sentence.h"
#include "augment/text_builder.h"

namespace espalier {
namespace {

// An entry's frequency is its probability.
constexpr std::array any_part_counts = {2, 2, 2, 2, 2, 3, 3, 3, 4, 4, 5, 6, 7};
constexpr std::array plain_part_counts = {2, 2, 2, 2, 3};

/// Adds the lists and the intents of `part`, whose text starts at `shift`, to `whole`.
void append_part(Record part, int shift, Record& whole) {
  shift_slots(part.frame, shift);
  whole.lists.insert(whole.lists.end(), part.lists.begin(), part.lists.end());
  for (Domain& domain : part.frame.domains) {
    for (Intent& intent : domain.intents) {
      whole.frame.append(domain.name, std::move(intent));
    }
  }
}

}  // namespace

Composer::Composer(const std::vector<const Record*>& rows, const Phrases& phrases)
    : phrases_(phrases) {
  for (const Record* row : rows) {
    if (!row->frame.empty()) {
      all_.push_back(row);
      by_domain_[row->frame.domains[0].name].push_back(row);
    } else if (row->source == RowSource::condition) {
      put_off_.push_back(row);
    }
  }
}

JoinedRow Composer::join(Style style, std::mt19937_64& random, const Record* opening) const {
  // Requests of one domain are often said together, and are the hardest to keep apart.
  const Pool& pool =
      chance(0.3, random) ? by_domain_.at(pick(all_, random)->frame.domains[0].name) : all_;
  const bool plain = style == Style::plain;
  const auto any_word = [&] {
    const std::vector<SpokenWord> words = spoken_words(pick(all_, random)->input);
    return words.empty() ? "" : pick(words, random).key;
  };
  JoinedRow joined{{.source = RowSource::joined}, {}};
  TextBuilder text;
  for (int left = plain ? pick(plain_part_counts, random) : pick(any_part_counts, random); left > 0;
       --left) {
    // A condition may also govern what follows it, so it comes last.
    const bool put_off = left == 1 && !put_off_.empty() && chance(0.15, random);
    const Record& part = opening != nullptr ? *std::exchange(opening, nullptr)
                                            : *pick(put_off ? put_off_ : pool, random);
    const int length = unclosed_length(part);
    const bool closed = left == 1 || chance(0.15, random);
    const int start =
        text.add_verbatim(closed ? part.input : text_at(part.input, {0, length})).start;
    if (joined.parts.empty()) {
      joined.record.dressing = part.dressing;
    }
    if (left == 1 && joined.record.dressing) {
      joined.record.dressing->after = part.dressing.value_or(Dressing()).after;
    }
    joined.parts.push_back({start, start + length});
    joined.intent_counts.push_back(static_cast<int>(part.frame.intent_count()));
    append_part(part, start, joined.record);
    if (left > 1) {
      text.add(' ' + phrases_.say(plain ? "connective" : "any_connective", random, any_word) + ' ');
    }
  }
  joined.record.input = text.text();
  return joined;
}

}  // namespace espalier

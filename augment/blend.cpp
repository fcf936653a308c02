#include "augment/blend.h"

#include "augment/edit.h"
#include "augment/sample.h"
#include "augment/speech/sentence.h"
#include "augment/text_builder.h"
#include "grammar/brackets.h"

namespace espalier {

bool is_bare_intent(const Record& row) {
  return row.frame.intent_count() == 1 && row.frame.domains.front().intents.front().slots.empty();
}

RowBlender::RowBlender(const std::vector<Record>& rows) {
  for (const Record& row : rows) {
    if (is_bare_intent(row)) {
      texts_[print_brackets(row.frame)].push_back(row.input);
    }
  }
}

Record RowBlender::blend(Record row, std::mt19937_64& random) const {
  const auto alike = texts_.find(print_brackets(row.frame));
  if (alike == texts_.end()) {
    return row;
  }
  TextBuilder blended;
  for (const std::string& text : {row.input, pick(alike->second, random)}) {
    for (const SpokenWord& word : spoken_words(text)) {
      if (chance(0.55, random)) {
        blended.add(' ' + text_at(text, word.offsets));
      }
    }
  }
  row.input = blended.text();
  row.source = RowSource::blended;
  return row;
}

}  // namespace espalier

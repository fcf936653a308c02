#include "engine/drafts/draft_layout.h"

#include <algorithm>

namespace espalier {
namespace {

constexpr int outside = 0;

int begin_tag(std::ptrdiff_t field) {
  return static_cast<int>(1 + (2 * field));
}

bool is_begin(int tag) {
  return tag % 2 == 1;
}

}  // namespace

DraftChoices::DraftChoices(const Automaton& automaton, IntentId intent)
    : tokens_(automaton.spans.tokens) {
  const auto [first, past] = automaton.grammar.intents[number(intent)].fields;
  fields_ = {automaton.grammar.fields + first, automaton.grammar.fields + past};
  const int tags = begin_tag(std::ssize(fields_));
  tag_rows_.resize(tags, outside);
  clues_.resize(static_cast<std::size_t>(tokens_) * tags, Clue::none);
  for (int tag = begin_tag(0); const Field& field : fields_) {
    tag_rows_[tag] = begin_tag(number(field.slot));
    tag_rows_[tag + 1] = tag_rows_[tag] + 1;
    for (int token = 0; !field.any_span && token < tokens_; ++token) {
      std::fill_n(&clues_[(token * tags) + tag], 2, barred);
    }
    const RowRange matches = automaton.spans.rules[field.rule];
    // Longest matches come second, so that their clues stay.
    for (const bool longest : {false, true}) {
      for (int at = matches.first; at < matches.past; ++at) {
        const Match& match = automaton.spans.matches[at];
        for (int token = match.first; match.longest == longest && token <= match.last; ++token) {
          const bool begins = token == match.first;
          clues_[(token * tags) + tag + (begins ? 0 : 1)] =
              clue_of(match.kind, longest, begins ? ActionKind::start : ActionKind::end);
        }
      }
    }
    for (int at = field.implied.first; at < field.implied.past; ++at) {
      implied_.push_back({true, {}, field.slot, automaton.grammar.implied[at]});
    }
    tag += 2;
  }
}

std::optional<std::vector<int>> DraftChoices::tags_of(const Clause& clause) const {
  std::vector<int> tags(tokens_, outside);
  for (const auto& [implied, span, slot, value] : clause.fillings) {
    const int begin = begin_tag(std::ranges::find(fields_, slot, &Field::slot) - fields_.begin());
    for (int token = span.first; !implied && token <= span.last; ++token) {
      const int tag = token == span.first ? begin : begin + 1;
      if (token < 0 || token >= tokens_ || tags[token] != outside || clues(token)[tag] == barred) {
        return std::nullopt;
      }
      tags[token] = tag;
    }
  }
  return tags;
}

std::optional<std::vector<Filling>> DraftChoices::spans_of(std::span<const int> tags) const {
  std::vector<Filling> spans;
  for (int token = 0, open = outside; const int tag : tags) {
    if (is_begin(tag)) {
      spans.push_back({false, {token, token}, fields_[tag / 2].slot});
      open = tag + 1;
    } else if (tag == outside) {
      open = outside;
    } else if (tag == open) {
      spans.back().span.last = token;
    } else {
      return std::nullopt;
    }
    ++token;
  }
  return spans;
}

}  // namespace espalier

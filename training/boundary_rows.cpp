#include "training/boundary_rows.h"

#include <algorithm>

#include "augment/edit.h"
#include "augment/sample.h"
#include "augment/speech/sentence.h"
#include "augment/text_builder.h"
#include "io/unicode.h"

namespace espalier {
namespace {

std::vector<const Record*> rows_where(const std::vector<Record>& rows, const auto& is_wanted) {
  std::vector<const Record*> found;
  for (const Record& row : rows) {
    if (row.source != RowSource::joined && is_wanted(row)) {
      found.push_back(&row);
    }
  }
  return found;
}

/// The last few words of `text`, and at most half of them.
std::string tail_of(const std::string& text, std::mt19937_64& random) {
  const std::vector<SpokenWord> words = spoken_words(text);
  const std::size_t count = std::min<std::size_t>(1 + (random() % 3), words.size() / 2);
  return count == 0
             ? ""
             : text_at(text, {words[words.size() - count].offsets.start, words.back().offsets.end});
}

JoinedRow as_one_part(Record row) {
  const Offsets whole{0, count_code_points(row.input)};
  const auto intents = static_cast<int>(row.frame.intent_count());
  return {std::move(row), {whole}, {intents}};
}

}  // namespace

bool is_one_request(const Record& row) {
  std::vector<Offsets> extents;
  for (const Domain& domain : row.frame.domains) {
    for (const Intent& intent : domain.intents) {
      std::optional<Offsets> extent;
      for (const Slot& slot : intent.slots) {
        if (const std::optional<Offsets> said = slot.offsets) {
          extent = {std::min(said->start, extent.value_or(*said).start),
                    std::max(said->end, extent.value_or(*said).end)};
        }
      }
      if (extent) {
        extents.push_back(*extent);
      }
    }
  }
  std::ranges::sort(extents);
  for (int reach = extents.empty() ? 0 : extents.front().end; const auto [start, end] : extents) {
    if (start >= reach) {
      return false;
    }
    reach = std::max(reach, end);
  }
  return row.frame.intent_count() < 2 || (!row.flat && !extents.empty());
}

bool has_known_cuts(const Record& row) {
  return is_generated_speech(row.source) || is_one_request(row);
}

BoundaryRows::BoundaryRows(const std::vector<Record>& rows, const Phrases& phrases)
    : all_(rows_where(rows, [](const Record& /*row*/) { return true; })),
      singles_(rows_where(rows, has_known_cuts)),
      out_of_scope_(rows_where(
          rows,
          [](const Record& row) { return !is_generated_speech(row.source) && row.frame.empty(); })),
      composer_(singles_, phrases) {}

JoinedRow BoundaryRows::draw(std::mt19937_64& random) const {
  if (chance(0.55, random)) {
    // Speakers give a reason or make a remark, and then ask.
    const bool remark = !out_of_scope_.empty() && chance(0.08, random);
    return composer_.join(Composer::Style::any, random,
                          remark ? pick(out_of_scope_, random) : nullptr);
  }
  Record row = *pick(singles_, random);
  if (chance(0.1, random)) {
    // Left-over words are no request of their own.
    TextBuilder text;
    text.add_verbatim(text_at(row.input, {0, unclosed_length(row)}));
    text.add(' ' + tail_of(pick(singles_, random)->input, random));
    row.input = text.text();
    if (row.dressing) {
      row.dressing->after = 0;
    }
  }
  return as_one_part(std::move(row));
}

JoinedRow BoundaryRows::draw_any(std::mt19937_64& random) const {
  return as_one_part(*pick(all_, random));
}

std::vector<BoundaryTag> boundary_tags(const Utterance& utterance, std::span<const Offsets> parts) {
  std::vector<BoundaryTag> tags(utterance.size(), BoundaryTag::connective);
  for (const Offsets& part : parts) {
    if (const std::optional<TokenSpan> span = utterance.covering(part)) {
      // The last request keeps its closing punctuation.
      const int past = &part == &parts.back() ? utterance.size() : span->last + 1;
      std::fill(tags.begin() + span->first, tags.begin() + past, BoundaryTag::inside);
      tags[span->first] = BoundaryTag::begin;
    }
  }
  return tags;
}

}  // namespace espalier

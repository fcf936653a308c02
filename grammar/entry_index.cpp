#include "grammar/entry_index.h"

#include <algorithm>

#include "grammar/loose_keys.h"

namespace espalier {
namespace {

/// Longer beginnings of a form are not kept: together they would grow as the square of its length.
constexpr std::size_t beginning_bytes = 48;

}  // namespace

bool EntryIndex::add(const std::string& form, ValueId value, int list, const ValueReader& reader) {
  const Utterance words(form);
  const std::string& folded = words.folded();
  if (folded.empty()) {
    return false;
  }
  const Posting posting{list, value, added_++};
  exact_[folded].push_back(posting);
  longest_form_ = std::max(longest_form_, folded.size());
  for (auto end = folded.find(' '); end <= beginning_bytes; end = folded.find(' ', end + 1)) {
    exact_.try_emplace(folded.substr(0, end));
  }
  for (std::string& key : LooseKeys::of(words, reader)) {
    loose_beginnings_.add(key);
    loose_[std::move(key)].push_back(posting);
  }
  return true;
}

std::span<const EntryIndex::Posting> EntryIndex::lookup(std::string_view folded) const {
  const auto form = exact_.find(folded);
  return form == exact_.end() ? std::span<const Posting>() : form->second;
}

void EntryIndex::find(const Utterance& utterance, const SpokenNumbers& numbers,
                      const ValueReader& reader, const Visit& visit) const {
  if (exact_.empty()) {
    return;
  }
  find_exact(utterance, [&](TokenSpan span, const Posting& posting, bool loose) {
    if (!numbers.is_cut_by(span)) {
      visit(span, posting, loose);
    }
  });
  find_loose(utterance, numbers, reader, visit);
}

void EntryIndex::find_exact(const Utterance& utterance, const Visit& visit) const {
  for (int first = 0; first < utterance.size(); ++first) {
    for (int last = first; last < utterance.size(); ++last) {
      const std::string_view folded = utterance.folded({first, last});
      if (folded.size() > longest_form_) {
        break;
      }
      if (const auto form = exact_.find(folded); form != exact_.end()) {
        for (const Posting& posting : form->second) {
          visit({first, last}, posting, false);
        }
      } else if (folded.size() <= beginning_bytes && last + 1 < utterance.size() &&
                 utterance.tokens()[last + 1].after_space) {
        break;
      }
    }
  }
}

void EntryIndex::find_loose(const Utterance& utterance, const SpokenNumbers& numbers,
                            const ValueReader& reader, const Visit& visit) const {
  const LooseKeys keys(utterance, numbers, reader);
  const auto visit_all = [&](TokenSpan span, const auto& entry) {
    const auto& [key, postings] = entry;
    // Mostly these are the exact matches over again.
    const auto exact = lookup(utterance.folded(span));
    if (std::ranges::equal(exact, postings, {}, &Posting::order, &Posting::order)) {
      return;
    }
    // The validator has only the words, so they must match without their neighbours too.
    const Utterance alone = utterance.alike(utterance.text(span));
    if (std::ranges::count(LooseKeys::of(alone, reader), key) > 0) {
      std::ranges::for_each(postings, [&](const Posting& each) { visit(span, each, true); });
    }
  };
  for (int which = 0; which < keys.count(); ++which) {
    for (int first = 0; first < utterance.size(); ++first) {
      for (int last = first; last < utterance.size() && !keys.is_silent(first); ++last) {
        const std::string_view key = keys.key(which, {first, last});
        const auto entry =
            loose_beginnings_.may_begin_with(key) ? loose_.lower_bound(key) : loose_.end();
        if (entry == loose_.end() || !entry->first.starts_with(key)) {
          break;
        }
        if (entry->first == key && !keys.is_silent(last) && !numbers.is_cut_by({first, last})) {
          visit_all({first, last}, *entry);
        }
      }
    }
  }
}

}  // namespace espalier

#include "corpus/distinct.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "espalier/error.h"
#include "grammar/brackets.h"
#include "io/unicode.h"
#include "records/each_slot.h"
#include "text/utterance.h"

namespace espalier {
namespace {

/// In tokens.
constexpr int longest_connective = 3;
/// Words count as a connective if they stand in at least one in so many joins of known requests.
constexpr int rarest_connective = 100;

enum class End { front, back };

/// A row's tokens, counted from one of its ends.
struct FromEnd {
  const Utterance& utterance;
  End end;

  TokenSpan span(int first, int count) const {
    const int start = end == End::front ? first : utterance.size() - first - count;
    return {start, start + count - 1};
  }

  std::string text(int first, int count) const {
    return count == 0 ? "" : std::string(utterance.folded(span(first, count)));
  }
};

const Intent& intent_at(const Frame& frame, End end) {
  return end == End::front ? frame.domains.front().intents.front()
                           : frame.domains.back().intents.back();
}

/// Takes the intent at one end out of `frame`, which has others.
Intent take_intent(Frame& frame, End end) {
  const auto domain = end == End::front ? frame.domains.begin() : frame.domains.end() - 1;
  const auto place = end == End::front ? domain->intents.begin() : domain->intents.end() - 1;
  Intent taken = std::move(*place);
  domain->intents.erase(place);
  if (domain->intents.empty()) {
    frame.domains.erase(domain);
  }
  return taken;
}

/// The code points `kept` of `row`, without the intent at `end`. Nothing if a slot would be lost or
/// cut, or if that intent has a value among the words that are kept.
std::optional<Record> rest_of(Record row, End end, Offsets kept) {
  const std::string rest(slice(row.input, kept).value_or(""));
  const auto says = [](const std::string& text, const Slot& slot) {
    return squeeze(text).find(squeeze(slot.raw.value_or(slot.value))) != std::string::npos;
  };
  const auto is_kept = [&](const Slot& slot) {
    return slot.offsets ? slot.offsets->end > kept.start && slot.offsets->start < kept.end
                        : says(rest, slot);
  };
  const Intent taken = take_intent(row.frame, end);
  if (row.flat) {
    // Which intent had which slot was only a guess, and the cut settles it.
    Intent& neighbour = end == End::front ? row.frame.domains.front().intents.front()
                                          : row.frame.domains.back().intents.back();
    neighbour.slots.insert(end == End::front ? neighbour.slots.begin() : neighbour.slots.end(),
                           taken.slots.begin(), taken.slots.end());
    for (Domain& domain : row.frame.domains) {
      for (Intent& intent : domain.intents) {
        std::erase_if(intent.slots, std::not_fn(is_kept));
      }
    }
  }
  bool fits = row.flat || std::ranges::none_of(taken.slots, is_kept);
  for_each_slot(row.frame, [&](const Domain&, const Intent&, Slot& slot) {
    if (slot.offsets) {
      fits &= kept.start <= slot.offsets->start && slot.offsets->end <= kept.end;
      slot.offsets = {slot.offsets->start - kept.start, slot.offsets->end - kept.start};
    } else {
      fits &= is_kept(slot) || !says(row.input, slot);
    }
  });
  row.input = rest;
  return fits ? std::optional(std::move(row)) : std::nullopt;
}

/// The requests that are known so far, and the words that join them.
class KnownRequests {
 public:
  explicit KnownRequests(const std::vector<Record>& rows) {
    for (const Record& row : rows) {
      add(row);
    }
    learn_connectives(rows);
  }

  /// Returns whether any is new.
  bool learn_connectives(const std::vector<Record>& rows) {
    const std::size_t before = connectives_.size();
    std::map<std::string, int> between;
    int joins = 0;
    for (const Record& row : rows) {
      if (const std::optional<std::string> words = between_two_known(row)) {
        ++between[*words];
        ++joins;
      }
    }
    for (const auto& [words, count] : between) {
      if (count * rarest_connective >= joins) {
        connectives_.insert(words);
      }
    }
    return connectives_.size() > before;
  }

  void add(const Record& row) {
    if (row.frame.intent_count() == 1) {
      requests_.emplace(intent_at(row.frame, End::front).name, fold(row.input));
    }
  }

  /// `row` without a known request and its connective, if it has one at either end.
  std::optional<Record> shortened(const Record& row) const try {
    if (row.frame.intent_count() < 2) {
      return std::nullopt;
    }
    const Utterance utterance(row.input);
    for (const End end : {End::front, End::back}) {
      const FromEnd tokens{utterance, end};
      for (const int length : known_lengths(row, tokens)) {
        // With nothing between them, the known request may be only the start of a longer one.
        for (int gap = std::min(longest_connective, utterance.size() - length - 1); gap > 0;
             --gap) {
          const int cut = length + gap;
          if (connectives_.contains(tokens.text(length, gap))) {
            return rest_of(row, end, utterance.offsets(tokens.span(cut, utterance.size() - cut)));
          }
        }
      }
    }
    return std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;  // It is past a limit, which is for its user to report.
  }

 private:
  /// The lengths of the known requests that `row` could have at one end, longest first.
  std::vector<int> known_lengths(const Record& row, const FromEnd& tokens) const {
    std::vector<int> lengths;
    for (int length = tokens.utterance.size() - 1; length > 0; --length) {
      if (requests_.contains({intent_at(row.frame, tokens.end).name, tokens.text(0, length)})) {
        lengths.push_back(length);
      }
    }
    return lengths;
  }

  std::optional<std::string> between_two_known(const Record& row) const try {
    if (row.frame.intent_count() != 2) {
      return std::nullopt;
    }
    const Utterance utterance(row.input);
    const FromEnd forwards{utterance, End::front};
    const std::vector<int> firsts = known_lengths(row, forwards);
    const std::vector<int> lasts = known_lengths(row, {utterance, End::back});
    const int gap = firsts.empty() || lasts.empty() ? 0 : utterance.size() - firsts[0] - lasts[0];
    return gap > 0 && gap <= longest_connective ? std::optional(forwards.text(firsts[0], gap))
                                                : std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }

  /// Each one's intent and folded text.
  std::set<std::pair<std::string, std::string>> requests_;
  std::set<std::string> connectives_;
};

}  // namespace

std::vector<Record> distinct_requests(std::vector<Record> rows) {
  KnownRequests known(rows);
  for (bool changed = true; std::exchange(changed, false);) {
    for (Record& row : rows) {
      while (std::optional<Record> rest = known.shortened(row)) {
        row = std::move(*rest);
        known.add(row);
        changed = true;
      }
    }
    // The comma of "a, b and c" stands between two requests alone only once c is gone.
    changed |= known.learn_connectives(rows);
  }
  std::set<std::pair<std::string, std::string>> seen;
  std::vector<Record> distinct;
  std::ranges::copy_if(rows, std::back_inserter(distinct), [&](const Record& row) {
    return !row.lists.empty() || seen.emplace(fold(row.input), print_brackets(row.frame)).second;
  });
  return distinct;
}

}  // namespace espalier

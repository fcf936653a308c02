#include "corpus/distinct.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "grammar/brackets.h"
#include "grammar/each_slot.h"
#include "io/limits.h"
#include "io/unicode.h"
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

End opposite(End end) {
  return end == End::front ? End::back : End::front;
}

/// The intent at one end of `frame`, with its domain, as a text to compare.
std::string meaning_at(const Frame& frame, End end, bool with_slots) {
  const Domain& domain = end == End::front ? frame.domains.front() : frame.domains.back();
  const Intent& intent = end == End::front ? domain.intents.front() : domain.intents.back();
  return fold(print_brackets({{{domain.name, {with_slots ? intent : Intent{intent.name}}}}}));
}

/// In a flat row, which intent has which slot is only a guess, so its slots are not compared.
std::string meaning_at(const Record& row, End end) {
  return meaning_at(row.frame, end, !row.flat);
}

/// How many intents a row has, or none if it has an empty domain, which makes it invalid.
int intents_in(const Record& row) {
  const auto is_empty = [](const Domain& domain) { return domain.intents.empty(); };
  return std::ranges::any_of(row.frame.domains, is_empty) ? 0 : row.frame.intent_count();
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
    for_each_intent(row.frame, [&](const Domain&, Intent& intent) {
      std::erase_if(intent.slots, std::not_fn(is_kept));
    });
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
    const auto joins = [](const Record& row) { return intents_in(row) > 1; };
    const auto is_cut = [this](const Record& row) { return shortened(row).has_value(); };
    made_by_joining_ = 2 * std::ranges::count_if(rows, is_cut) > std::ranges::count_if(rows, joins);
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
    if (intents_in(row) == 1) {
      requests_.emplace(meaning_at(row, End::front), fold(row.input));
    }
  }

  /// `row` without a known request and its connective, if it has one at either end.
  std::optional<Record> shortened(const Record& row) const {
    if (intents_in(row) < 2) {
      return std::nullopt;
    }
    const Utterance utterance(row.input);
    for (const End end : {End::front, End::back}) {
      const FromEnd tokens{utterance, end};
      const std::string meaning = meaning_at(row, end);
      const int cut = known_with_connective(meaning, tokens);
      // A flat row names an intent once, however often it is said.
      if (cut == 0 ||
          (row.flat && known_with_connective(meaning, {utterance, opposite(end)}) > 0)) {
        continue;
      }
      std::optional<Record> rest =
          rest_of(row, end, utterance.offsets(tokens.span(cut, utterance.size() - cut)));
      if (rest && stands_alone(*rest, row, end)) {
        return rest;
      }
    }
    return std::nullopt;
  }

 private:
  /// Whether `rest`, which is `row` without its request at `end`, means the same by itself. "The
  /// fan" does not, after "switch on the lamp and".
  bool stands_alone(const Record& rest, const Record& row, End end) const {
    if (intents_in(rest) == 1 && requests_.contains({meaning_at(rest, end), fold(rest.input)})) {
      return true;
    }
    return made_by_joining_ && meaning_at(rest.frame, end, /*with_slots=*/false) !=
                                   meaning_at(row.frame, end, /*with_slots=*/false);
  }

  /// The length of a known request and the connective after it, or 0 if `tokens` begin with none.
  int known_with_connective(const std::string& meaning, const FromEnd& tokens) const {
    for (const int length : known_lengths(meaning, tokens)) {
      // With nothing between them, the known request may be only the start of a longer one.
      const int room = tokens.utterance.size() - length - 1;
      for (int gap = std::min(longest_connective, room); gap > 0; --gap) {
        if (connectives_.contains(tokens.text(length, gap))) {
          return length + gap;
        }
      }
    }
    return 0;
  }

  /// The lengths of the known requests of that meaning with which `tokens` begin, longest first.
  std::vector<int> known_lengths(const std::string& meaning, const FromEnd& tokens) const {
    std::vector<int> lengths;
    for (int length = std::min(tokens.utterance.size() - 1, Limits::tokens); length > 0; --length) {
      if (requests_.contains({meaning, tokens.text(0, length)})) {
        lengths.push_back(length);
      }
    }
    return lengths;
  }

  std::optional<std::string> between_two_known(const Record& row) const {
    if (intents_in(row) != 2) {
      return std::nullopt;
    }
    const Utterance utterance(row.input);
    const FromEnd forwards{utterance, End::front};
    const std::vector<int> firsts = known_lengths(meaning_at(row, End::front), forwards);
    const std::vector<int> lasts =
        known_lengths(meaning_at(row, End::back), {utterance, End::back});
    const int gap = firsts.empty() || lasts.empty() ? 0 : utterance.size() - firsts[0] - lasts[0];
    return gap > 0 && gap <= longest_connective ? std::optional(forwards.text(firsts[0], gap))
                                                : std::nullopt;
  }

  /// Each one's meaning and folded text.
  std::set<std::pair<std::string, std::string>> requests_;
  std::set<std::string> connectives_;
  /// Whether most rows of several intents can lose a known request at an end. People seldom speak
  /// so, and what is left of a row may then be taken for a request although it is never said alone.
  bool made_by_joining_ = true;
};

/// The first row of each text that has its commonest frame. A row with lists of its own is kept.
std::vector<Record> without_repeats(std::vector<Record> rows) {
  struct Uses {
    int count = 0;
    std::size_t first_place = 0;
  };
  std::map<std::string, std::map<std::string, Uses>> by_text;
  std::set<std::size_t> kept;
  for (std::size_t place = 0; place < rows.size(); ++place) {
    if (const Record& row = rows[place]; row.lists.empty()) {
      auto& frames = by_text[fold(row.input)];
      ++frames.try_emplace(fold(print_brackets(row.frame)), Uses{0, place}).first->second.count;
    } else {
      kept.insert(place);
    }
  }
  for (const auto& [text, frames] : by_text) {
    const auto rank = [](const Uses& uses) { return std::pair(-uses.count, uses.first_place); };
    kept.insert(std::ranges::min(std::views::values(frames), {}, rank).first_place);
  }
  std::vector<Record> distinct;
  std::ranges::transform(kept, std::back_inserter(distinct),
                         [&](std::size_t place) { return std::move(rows[place]); });
  return distinct;
}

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
  return without_repeats(std::move(rows));
}

}  // namespace espalier

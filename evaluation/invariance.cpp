#include "evaluation/invariance.h"

#include <fmt/format.h>
#include <algorithm>

#include "augment/edit.h"
#include "augment/expand.h"
#include "augment/phrases.h"
#include "engine/stream/pipeline.h"
#include "io/quoting.h"
#include "io/unicode.h"
#include "records/row_request.h"

namespace espalier {
namespace {

constexpr std::size_t examples_kept = 5;

/// A row's text, in two parts.
struct Closed {
  std::string words;
  std::string marks;
  /// Whether the words end in a long value, which any further ones would rightly be part of.
  bool is_open_ended;
};

Closed closed(const std::string& text, const Frame& frame) {
  const int length = unclosed_length({text, frame});
  const auto is_long_and_last = [&](Offsets said) {
    return said.end == length && Utterance(text_at(text, said)).size() > 3;
  };
  return {text_at(text, {0, length}), text_at(text, {length, count_code_points(text)}),
          std::ranges::any_of(said_spans(frame), is_long_and_last)};
}

std::string with_other_mark(const Closed& text) {
  const bool asks = text.marks.ends_with('?') || text.marks.ends_with("？");
  return text.words + (asks ? "" : "?");
}

/// By a rule of the phrases. Empty if there is none, or if it only gives words after an open end.
std::string reworded(const Closed& text, std::string_view rule, const Phrases& phrases,
                     std::mt19937_64& random) {
  const Template* wording = phrases.find(rule);
  for (int left = wording == nullptr ? 0 : 10; left > 0; --left) {
    Expansion expansion(phrases.rules(), random, [&](const Template& part, Expansion& own) {
      own.out.add_verbatim(part.name == "request" ? text.words : made_up_word(random));
    });
    expansion.expand(*wording);
    const std::string& made = expansion.out.text();
    if (text.is_open_ended ? made.ends_with(text.words)
                           : made.find(text.words) != std::string::npos) {
      return made + text.marks;
    }
  }
  return "";
}

}  // namespace

std::vector<Invariance> check_invariance(const Engine& engine, const std::vector<Record>& rows,
                                         const Phrases& phrases, int threads) {
  const std::vector<Request> plain = requests_of(rows);
  const std::vector<Outcome> before = parse_all(engine, plain, threads);
  std::vector<Invariance> all;
  std::mt19937_64 random(rows.size());
  for (const auto& [dressing, rule] :
       {std::pair<std::string, std::string_view>("question_mark", ""),
        {"name", "call"},
        {"please", "courtesy"}}) {
    std::vector<Request> dressed;
    std::vector<const Frame*> expected;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const auto* parse = std::get_if<Parse>(&before[row]);
      if (parse == nullptr || trim(plain[row].text).empty()) {
        continue;
      }
      const Closed text = closed(plain[row].text, parse->frame);
      if (std::string other =
              rule.empty() ? with_other_mark(text) : reworded(text, rule, phrases, random);
          !other.empty()) {
        dressed.push_back({std::move(other), plain[row].options});
        expected.push_back(&parse->frame);
      }
    }
    Invariance found{dressing};
    for (std::size_t row = 0; const Outcome& outcome : parse_all(engine, dressed, threads)) {
      const auto* parse = std::get_if<Parse>(&outcome);
      const bool changed = parse == nullptr || !same_meaning(*expected[row], parse->frame);
      found.changed.add(changed);
      if (changed && found.examples.size() < examples_kept) {
        found.examples.push_back(dressed[row].text);
      }
      ++row;
    }
    if (!dressed.empty()) {
      all.push_back(std::move(found));
    }
  }
  return all;
}

std::string describe(const Invariance& invariance) {
  const auto& [dressing, changed, examples] = invariance;
  const char* cause = dressing == "name"     ? "a name called out"
                      : dressing == "please" ? "politeness"
                                             : "a question mark";
  return fmt::format("{} changes {} of {} frames ({:.1f}%){}", cause, changed.right, changed.total,
                     changed.percent(),
                     examples.empty() ? "" : ", as in " + quote(examples.front()));
}

}  // namespace espalier

#include "ontology/pattern.h"

#include <re2/re2.h>
#include <mutex>

#include "espalier/error.h"
#include "io/quoting.h"
#include "ontology/narrow.h"
#include "ontology/pattern_automaton.h"

namespace espalier {
namespace {

bool may_see_edges(std::string_view source) {
  static const RE2 edge(R"((^|[^[]|\\\[)\^|\$|\\[AzbB])");
  return RE2::PartialMatch(source, edge);
}

}  // namespace

/// The pattern's automaton, which is made when a text first needs it.
class Pattern::ForLongTexts {
 public:
  /// Null for a pattern that a PatternTree does not hold exactly.
  const PatternAutomaton* automaton(const std::string& source) {
    std::call_once(made_, [&] {
      // Anchors at its very ends change nothing for a match of the whole.
      std::string_view inner = source;
      inner.remove_prefix(inner.starts_with('^') ? 1 : 0);
      inner.remove_suffix(inner.ends_with('$') ? 1 : 0);
      if (const auto tree = may_see_edges(inner) ? std::nullopt : PatternTree::of(source)) {
        automaton_.emplace(*tree);
      }
    });
    return automaton_ ? &*automaton_ : nullptr;
  }

 private:
  std::once_flag made_;
  std::optional<PatternAutomaton> automaton_;
};

Pattern::Pattern(const std::string& source)
    : sees_edges_(may_see_edges(source)), for_long_texts_(std::make_shared<ForLongTexts>()) {
  RE2::Options options;
  options.set_longest_match(true);
  options.set_case_sensitive(false);
  options.set_log_errors(false);
  compiled_ = std::make_shared<const RE2>(source, options);
  if (!compiled_->ok()) {
    throw OntologyError("this is not an RE2 pattern: " + printable(compiled_->error()));
  }
}

bool Pattern::matches(std::string_view folded) const {
  return RE2::FullMatch(folded, *compiled_);
}

std::string_view Pattern::first_candidate(std::string_view folded) const {
  std::string_view found = folded;
  return sees_edges_ || compiled_->Match(folded, 0, folded.size(), RE2::UNANCHORED, &found, 1)
             ? found
             : folded.substr(folded.size());
}

std::vector<int> Pattern::matching_beginnings(std::string_view folded,
                                              std::span<const std::size_t> lengths) const {
  constexpr std::size_t most_passes = 48;
  const PatternAutomaton* automaton =
      lengths.size() > most_passes ? for_long_texts_->automaton(compiled_->pattern()) : nullptr;
  const std::vector<bool> matching =
      automaton != nullptr ? automaton->matching_lengths(folded.substr(0, lengths.back()))
                           : std::vector<bool>();
  std::vector<int> places;
  for (int place = 0; const std::size_t length : lengths) {
    if (automaton != nullptr ? matching[length] : matches(folded.substr(0, length))) {
      places.push_back(place);
    }
    ++place;
  }
  return places;
}

void compile_patterns(const Ontology& ontology, Patterns& patterns) {
  for (const SlotSpec& slot : every_slot(ontology)) {
    for (const std::string& source : slot.rule.patterns) {
      patterns.try_emplace(source, source);
    }
  }
}

}  // namespace espalier

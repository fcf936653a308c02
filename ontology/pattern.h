#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "espalier/ontology.h"

namespace re2 {
class RE2;
}

namespace espalier {

/// A slot's RE2 pattern. It ignores case, because the text that it sees is case-folded.
class Pattern {
 public:
  /// Throws OntologyError if RE2 refuses `source`.
  explicit Pattern(const std::string& source);

  /// Whether the whole of `folded` matches.
  bool matches(std::string_view folded) const;

  /// A part of `folded` such that no match starts before it, and none that starts with it is
  /// longer. Where nothing matches, it is the empty part at the end.
  std::string_view first_candidate(std::string_view folded) const;

  /// The places of those of `lengths`, which rise, for which so many bytes of `folded` match.
  std::vector<int> matching_beginnings(std::string_view folded,
                                       std::span<const std::size_t> lengths) const;

 private:
  class ForLongTexts;

  std::shared_ptr<const re2::RE2> compiled_;
  /// Whether it may have an anchor or a word boundary, which match otherwise within a longer text.
  bool sees_edges_;
  std::shared_ptr<ForLongTexts> for_long_texts_;
};

/// By their sources.
using Patterns = std::map<std::string, Pattern>;

/// Adds those of the slots of `ontology`.
void compile_patterns(const Ontology& ontology, Patterns& patterns);

}  // namespace espalier

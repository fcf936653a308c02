#pragma once

#include <memory>
#include <string>
#include <string_view>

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

 private:
  std::shared_ptr<const re2::RE2> compiled_;
  /// Whether it may have an anchor or a word boundary, which match otherwise within a longer text.
  bool sees_edges_;
};

}  // namespace espalier

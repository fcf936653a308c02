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

 private:
  std::shared_ptr<const re2::RE2> compiled_;
};

}  // namespace espalier

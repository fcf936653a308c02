#include "ontology/pattern.h"

#include <re2/re2.h>

#include "espalier/error.h"
#include "io/quoting.h"

namespace espalier {

Pattern::Pattern(const std::string& source)
    : sees_edges_(RE2::PartialMatch(source, R"((^|[^[])\^|\$|\\[AzbB])")) {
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

}  // namespace espalier

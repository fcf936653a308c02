#include "ontology/pattern.h"

#include <re2/re2.h>

#include "espalier/error.h"
#include "ontology/names.h"

namespace espalier {

Pattern::Pattern(const std::string& source) {
  RE2::Options options;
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

}  // namespace espalier

#pragma once

#include <optional>
#include <vector>

#include "corpus/json.h"
#include "grammar/validator.h"

namespace espalier {

enum class Notation { records, brackets };

/// That of the next line of `lines`, if it plainly begins one.
ESPALIER_API std::optional<Notation> notation_of(LineReader& lines);

/// Every fault of a record from any system: in its shape, its frame, and its rejected and
/// alternative frames. Without `input`, any value may have been said.
ESPALIER_API std::vector<Violation> check_record(const Json& record, const Validator& validator);

}  // namespace espalier

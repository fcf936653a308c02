#pragma once

#include <optional>
#include <vector>

#include "grammar/validator.h"
#include "io/json.h"

namespace espalier {

enum class Notation { records, brackets };

/// That of the next line of `lines`, if it plainly begins one.
std::optional<Notation> notation_of(LineReader& lines);

/// Every fault of a record from any system: in its shape, its frame, and its rejected and
/// alternative frames. Without `input`, any value may have been said.
std::vector<Violation> check_record(const Json& record, const Validator& validator);

/// `fault`, added to `json` under the keys that `validate --json` has for it.
Json write_fault(const Violation& fault, Json json = {});

/// An array of every fault of `given`: a record, or a string that holds one or a frame in bracket
/// notation, perhaps in a Markdown fence as a language model would write it.
Json faults_of(const Json& given, const Validator& validator);

}  // namespace espalier

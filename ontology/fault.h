#pragma once

#include <string>
#include <string_view>

#include "ontology/syntax.h"

namespace espalier {

/// "file:line:column: message", then the line of `text` with a caret under the fault.
std::string describe(const syntax::Fault& fault, std::string_view text, std::string_view source);

}  // namespace espalier

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "espalier/error.h"

namespace espalier {

/// The parts of `text` between each `separator`. An empty text has none.
std::vector<std::string_view> split(std::string_view text, char separator);

/// `words` with `separator` between them.
std::string join(const std::vector<std::string>& words, std::string_view separator);

}  // namespace espalier

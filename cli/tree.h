#pragma once

#include <string>

#include "espalier/parser.h"

namespace espalier::cli {

/// `parse` drawn under `input`, for a terminal. No control character of a user's is left in it.
std::string draw_tree(const std::string& input, const Parse& parse);

}  // namespace espalier::cli

#pragma once

#include <random>
#include <string>
#include <string_view>

namespace espalier {

/// What might stand between two requests, with its spaces and punctuation. Often it is no word at
/// all, and now and then an odd one, so that a model finds requests by what they say.
std::string connective(std::string_view before, std::string_view after, std::mt19937_64& random);

}  // namespace espalier

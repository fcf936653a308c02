#pragma once

#include <nlohmann/json.hpp>
#include <string_view>

namespace espalier {

/// For the long texts in a model file, which Boost.JSON reads several times as fast. What is not
/// JSON comes back discarded. Throws ModelError, about `what`, if it nests past the limit.
nlohmann::json parse_stored_json(std::string_view text, std::string_view what);

}  // namespace espalier

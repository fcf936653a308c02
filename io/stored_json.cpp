#include "io/stored_json.h"

#include <fmt/format.h>
#include <boost/json/src.hpp>

#include "espalier/error.h"
#include "io/limits.h"

namespace espalier {
namespace {

struct JsonConverter {
  nlohmann::json operator()(const boost::json::object& members) const {
    nlohmann::json::object_t object;
    for (const auto& [key, value] : members) {
      object.emplace(key, visit(*this, value));
    }
    return object;
  }

  nlohmann::json operator()(const boost::json::array& elements) const {
    nlohmann::json::array_t array;
    array.reserve(elements.size());
    for (const boost::json::value& element : elements) {
      array.push_back(visit(*this, element));
    }
    return array;
  }

  nlohmann::json operator()(const boost::json::string& text) const { return std::string(text); }
  nlohmann::json operator()(auto scalar) const { return scalar; }
};

}  // namespace

nlohmann::json parse_stored_json(std::string_view text, std::string_view what) {
  boost::json::parse_options options;
  options.max_depth = Limits::nesting;
  options.numbers = boost::json::number_precision::precise;
  boost::json::monotonic_resource memory(text.size());
  boost::system::error_code failure;
  const boost::json::value value = boost::json::parse(text, failure, &memory, options);
  if (failure == boost::json::error::too_deep) {
    throw ModelError(fmt::format("{} nests deeper than the limit of {}", what, Limits::nesting));
  }
  return failure ? nlohmann::json(nlohmann::json::value_t::discarded)
                 : visit(JsonConverter(), value);
}

}  // namespace espalier

#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <string>
#include <string_view>

namespace espalier {

/// For tables that are searched at every token. Boost's hash is inlined, and its flat tables turn a
/// missing word away without comparing any text.
struct WordHash : boost::hash<std::string_view> {
  using is_transparent = void;
  using is_avalanching = std::true_type;
};

/// Unlike a TextMap, it moves its entries as it grows.
template <typename Value>
using WordMap = boost::unordered_flat_map<std::string, Value, WordHash, std::equal_to<>>;

}  // namespace espalier

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "espalier/graph.h"
#include "pretrained/tokenizer.h"

namespace espalier::pretrained {

/// Of a token that has more subwords, such as a key held down, only the first are read.
inline constexpr int subwords_per_token = 16;

/// A text's subwords, and for each of its tokens the places among them of those that overlap it.
struct Alignment {
  std::vector<std::int64_t> ids;
  std::vector<std::vector<std::int64_t>> places;
};

Alignment align(std::span<const TokenText> tokens, const Tokenizer& tokenizer);

}  // namespace espalier::pretrained

#include "pretrained/spec.h"

#include <fmt/format.h>

#include "io/stored_json.h"

namespace espalier::pretrained {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TokenizerSpec, byte_pairs, vocabulary, first, last, unknown,
                                   lower_case, strip_accents, split_han, merges, prefix_space)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Spec, name, tokenizer, subwords, subword_width, positions, width,
                                   inner_width, heads, layers, epsilon)

void Spec::check() const {
  const auto require = [](const char* what, std::int64_t value, std::int64_t least,
                          std::int64_t most) {
    if (value < least || value > most) {
      throw ModelError(fmt::format("the pretrained model's {} must be from {} to {}, not {}", what,
                                   least, most, value));
    }
  };
  require("number of subword vectors", subwords, std::ssize(tokenizer.vocabulary), 1 << 20);
  require("subword width", subword_width, 1, 4096);
  require("number of positions", positions, 3, 1 << 16);
  require("width", width, 1, 4096);
  require("inner width", inner_width, 1, 16384);
  require("number of heads", heads, 1, width);
  require("number of layers", layers, 0, 48);
  for (const std::int64_t id : {tokenizer.first, tokenizer.last, tokenizer.unknown}) {
    require("special ids", id, 0, subwords - 1);
  }
}

Spec Spec::parse(const std::string& json) try {
  const auto stored = parse_stored_json(json, R"(the model's "pretrained")");
  Spec spec = stored;
  spec.tokenizer.scores = stored.value("scores", std::vector<double>());
  spec.check();
  return spec;
} catch (const nlohmann::json::exception&) {
  throw ModelError(R"(the model's "pretrained" is malformed)");
}

std::string Spec::print() const {
  nlohmann::json stored = *this;
  // Checkpoints are told apart by this text, so it must not change for the other tokenisers.
  if (!tokenizer.scores.empty()) {
    stored["scores"] = tokenizer.scores;
  }
  return stored.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace espalier::pretrained

#include "engine/model_info.h"

#include <format>

#include "corpus/record_json.h"
#include "ontology/names.h"
#include "text/utterance.h"

namespace espalier {
namespace {

const std::string& entry(const TensorFile& file, const std::string& key) {
  const auto found = file.metadata.find(key);
  if (found == file.metadata.end()) {
    throw ModelError(std::format("this is not a model: its metadata has no {}", quote(key)));
  }
  return found->second;
}

template <typename Value>
Value json_entry(const TensorFile& file, const std::string& key) {
  try {
    return Json::parse(entry(file, key)).get<Value>();
  } catch (const Json::exception&) {
    throw ModelError(std::format("the model's {} is malformed", quote(key)));
  }
}

}  // namespace

ModelInfo ModelInfo::read(const TensorFile& file) {
  if (const int version = json_entry<int>(file, "tokenizer_version");
      version != tokenizer_version) {
    throw ModelError(
        std::format("the model needs tokeniser version {}, and this Espalier has version {}",
                    version, tokenizer_version));
  }
  return {entry(file, "plugin"),
          json_entry<std::uint32_t>(file, "weights_version"),
          {json_entry<decltype(Options::values)>(file, "options")},
          Ontology::parse(entry(file, "ontology"), "the model's ontology"),
          json_entry<std::vector<std::string>>(file, "vocabulary"),
          json_entry<std::vector<std::string>>(file, "values"),
          json_entry<float>(file, "stop_penalty")};
}

TensorFile ModelInfo::with(Blobs weights) const {
  return {{{"tokenizer_version", std::to_string(tokenizer_version)},
           {"plugin", plugin},
           {"weights_version", std::to_string(weights_version)},
           {"options", Json(options.values).dump()},
           {"ontology", ontology.print()},
           {"vocabulary", Json(words).dump()},
           {"values", Json(values).dump()},
           {"stop_penalty", Json(stop_penalty).dump()}},
          std::move(weights)};
}

}  // namespace espalier

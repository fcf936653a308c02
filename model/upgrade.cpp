#include "model/upgrade.h"

#include "io/json.h"

namespace espalier {
namespace {

using Metadata = decltype(TensorFile::metadata);

void upgrade_model(Metadata& metadata) {
  // What format 1 had no entry for, at the values that its models have in effect.
  metadata.insert({{"label_counts", "[]"},
                   {"frame_calibration", "[1,0]"},
                   {"intent_calibration", "[1,0]"},
                   {"kept_rows", ""},
                   {"tokenizer", "{}"}});
  Json options = {{"copy_items", "true"},
                  {"rule_evidence", "false"},
                  {"boundaries", "false"},
                  {"pretrained_items", "false"},
                  {"base", "false"}};
  options.update(Json::parse(metadata["options"]));
  metadata["options"] = options.dump();

  Json tokenizer = Json::parse(metadata["tokenizer"]);
  tokenizer["version"] = Json::parse(metadata["tokenizer_version"]);
  metadata["tokenizer"] = tokenizer.dump();
  metadata.erase("tokenizer_version");

  const auto take_line = [&](const std::string& key) {
    const Json line = Json::parse(metadata.extract(key).mapped());
    return Json{{"slope", line.at(0)}, {"shift", line.at(1)}};
  };
  const Json frames = take_line("frame_calibration");
  const Json intents = take_line("intent_calibration");
  metadata["calibration"] = Json{
      {"frames", frames},
      {"empty_frames", frames},
      {"intents", intents},
      {"slots", intents}}.dump();
  metadata["known_words"] = "{}";
}

/// Its fingerprint is of rows and settings that training no longer derives, so it tells nothing.
void upgrade_checkpoint(Metadata& metadata) {
  metadata.erase("fingerprint");
  metadata.try_emplace("began_in_format", "1");
  metadata.try_emplace("phrases", "{}");
  const Json recipe = Json::parse(metadata.try_emplace("recipe", "{}").first->second);
  metadata["used_recipe"] = recipe.value("settings", Json()).empty() ? "false" : "true";
}

}  // namespace

void upgrade(TensorFile& file) try {
  Metadata& metadata = file.metadata;
  if (metadata["format_version"] == std::to_string(format_version)) {
    return;
  }
  if (metadata.contains("position")) {
    upgrade_checkpoint(metadata);
  } else if (metadata.contains("options")) {
    upgrade_model(metadata);
  }
} catch (const Json::exception&) {
  throw ModelError("its metadata is malformed");
}

}  // namespace espalier

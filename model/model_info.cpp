#include "model/model_info.h"

#include <fmt/format.h>

#include "io/json.h"
#include "io/quoting.h"
#include "io/stored_json.h"

namespace espalier {

template <typename AnyJson>
void to_json(AnyJson& json, const Calibration& calibration) {
  json = {{"slope", calibration.slope}, {"shift", calibration.shift}, {"costs", calibration.costs}};
}

/// A doubt that the model has no cost for costs nothing.
void from_json(const nlohmann::json& json, Calibration& calibration) {
  calibration = {json.value("slope", 1.0), json.value("shift", 0.0)};
  std::vector<double> costs = json.value("costs", std::vector<double>());
  costs.resize(doubt_count);
  std::ranges::copy(costs, calibration.costs.begin());
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Calibrations, frames, empty_frames, intents, slots)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CommonWords, ordinary, frequent, real)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(EarlyExit, threshold, calibrations)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(KnownWords, of_intents, of_values, general, similar,
                                                neutral, repairs, denials)

namespace {

const std::string& entry(const TensorFile& file, const std::string& key) {
  const auto found = file.metadata.find(key);
  if (found == file.metadata.end()) {
    throw ModelError(fmt::format("this is not a model: its metadata has no {}", quote(key)));
  }
  return found->second;
}

template <typename Value>
Value json_entry(const TensorFile& file, const std::string& key) {
  try {
    return parse_stored_json(entry(file, key), "the model's " + quote(key)).get<Value>();
  } catch (const Json::exception&) {
    throw ModelError(fmt::format("the model's {} is malformed", quote(key)));
  }
}

/// A LabelCount as intent, slot, value and count, of which the middle two may be null.
using CountRow = std::tuple<Json, Json, Json, std::int64_t>;

std::vector<LabelCount> read_counts(const TensorFile& file) try {
  std::vector<LabelCount> counts;
  for (const auto& [intent, slot, value, count] :
       json_entry<std::vector<CountRow>>(file, "label_counts")) {
    counts.push_back(
        {{intent.get<int>(), slot.is_null() ? std::nullopt : std::optional(slot.get<int>()),
          value.is_null() ? std::nullopt : std::optional(value.get<std::string>())},
         count});
  }
  return counts;
} catch (const Json::exception&) {
  throw ModelError(R"(the model's "label_counts" is malformed)");
}

std::string print_counts(const std::vector<LabelCount>& counts) {
  const auto or_null = [](const auto& part) { return part ? Json(*part) : Json(); };
  std::vector<CountRow> rows;
  rows.reserve(counts.size());
  for (const auto& [label, count] : counts) {
    rows.emplace_back(or_null(label.intent), or_null(label.slot), or_null(label.value), count);
  }
  return Json(rows).dump();
}

/// `all` are stored under `key`.
Calibrations checked(const Calibrations& all, std::string_view key) {
  for (const Calibration& each : {all.frames, all.empty_frames, all.intents, all.slots}) {
    if (std::ranges::min(each.costs) < 0) {
      throw ModelError(fmt::format("the model's {} is malformed", quote(key)));
    }
  }
  return all;
}

std::optional<EarlyExit> read_early_exit(const TensorFile& file) {
  if (!file.metadata.contains("early_exit")) {
    return std::nullopt;
  }
  const auto [threshold, calibrations] = json_entry<EarlyExit>(file, "early_exit");
  return EarlyExit{threshold, checked(calibrations, "early_exit")};
}

}  // namespace

Options ModelInfo::options_for(const Plugin& encoder) const {
  if (encoder.weights_version != weights_version) {
    throw ModelError(fmt::format(
        "the model has version {} of {}'s weights, and {} reads version {}", weights_version,
        encoder.name, encoder.files.shown().string(), encoder.weights_version));
  }
  Options all = options;
  for (const OptionSpec& spec : encoder.options) {
    all.values.emplace(spec.name, spec.default_value);
  }
  return all;
}

Tokenizer ModelInfo::make_tokenizer() const {
  Tokenizer whole = tokenizer;
  whole.known_words = tokenizer.cuts_at_entries ? std::make_shared<Vocabulary>(words) : nullptr;
  return whole;
}

ModelInfo ModelInfo::read(const TensorFile& file) {
  return {entry(file, "plugin"),
          json_entry<std::uint32_t>(file, "weights_version"),
          {json_entry<decltype(Options::values)>(file, "options")},
          Ontology::parse(entry(file, "ontology"), "the model's ontology"),
          json_entry<std::vector<std::string>>(file, "vocabulary"),
          json_entry<std::vector<std::string>>(file, "values"),
          json_entry<float>(file, "stop_penalty"),
          read_counts(file),
          checked(json_entry<Calibrations>(file, "calibration"), "calibration"),
          json_entry<KnownWords>(file, "known_words"),
          file.metadata.contains("pretrained")
              ? std::optional(pretrained::Spec::parse(entry(file, "pretrained")))
              : std::nullopt,
          entry(file, "kept_rows"),
          Tokenizer::parse(entry(file, "tokenizer")),
          read_early_exit(file),
          file.metadata.contains("common_words")
              ? std::optional(json_entry<CommonWords>(file, "common_words"))
              : std::nullopt};
}

TensorFile ModelInfo::with(StoredTensors weights) const {
  TensorFile file{{{"tokenizer", tokenizer.print()},
                   {"plugin", plugin},
                   {"weights_version", std::to_string(weights_version)},
                   {"options", Json(options.values).dump()},
                   {"ontology", ontology.print()},
                   {"vocabulary", Json(words).dump()},
                   {"values", Json(values).dump()},
                   {"stop_penalty", Json(stop_penalty).dump()},
                   {"label_counts", print_counts(label_counts)},
                   {"calibration", Json(calibrations).dump()},
                   {"known_words", Json(known_words).dump()},
                   {"kept_rows", kept_rows}},
                  std::move(weights)};
  if (pretrained) {
    file.metadata["pretrained"] = pretrained->print();
  }
  if (early_exit) {
    file.metadata["early_exit"] = Json(*early_exit).dump();
  }
  if (common_words) {
    file.metadata["common_words"] = Json(*common_words).dump();
  }
  return file;
}

}  // namespace espalier

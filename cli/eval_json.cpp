#include <fmt/format.h>
#include <cmath>

#include "cli/formats.h"
#include "records/record_json.h"

namespace espalier::cli {
namespace {

constexpr std::size_t confusions_listed = 50;

double rounded(double percent) {
  return std::round(100 * percent) / 100;
}

Json entry(const Tally& tally) {
  return {{"n", tally.total},
          {"right", rounded(tally.percent())},
          {"exact", rounded(tally.exact().percent())}};
}

Json entry(const Retrieval& counts) {
  return {{"n", counts.wanted},
          {"predicted", counts.offered},
          {"precision", rounded(counts.precision())},
          {"recall", rounded(counts.recall())},
          {"f1", rounded(counts.f1())}};
}

Json entry(const Reliability& reliability) {
  return {{"n", reliability.claims()}, {"error", std::round(1e4 * reliability.error()) / 1e4}};
}

Json entries(const auto& by_name) {
  Json json = Json::object();
  for (const auto& [name, scores] : by_name) {
    json[name] = entry(scores);
  }
  return json;
}

Json entry(const LabelReport& report) {
  const auto or_null = [](const std::string& name) { return name.empty() ? Json() : Json(name); };
  Json confused = Json::array();
  for (const auto& [gold, predicted, count] : report.most_confused(confusions_listed)) {
    confused.push_back({{"gold", or_null(gold)}, {"predicted", or_null(predicted)}, {"n", count}});
  }
  return {
      {"all", entry(report.total())}, {"each", entries(report.by_label)}, {"confused", confused}};
}

Json entry(const Comparison& comparison) {
  return {{"right", rounded(comparison.other.percent())},
          {"exact", rounded(comparison.other.exact().percent())},
          {"gained", comparison.gained.size()},
          {"lost", comparison.lost.size()},
          {"difference", rounded(comparison.difference())},
          {"sampling_error", rounded(comparison.margin())},
          {"p_value", comparison.p_value()}};
}

Json entry(const Mistake& mistake) {
  const auto& [gold, predicted, inexpressible, row] = mistake;
  Json json = write_record(gold);
  json["predicted"] = predicted.frame ? write_semantics(*predicted.frame) : Json();
  if (predicted.confidence) {
    json["confidence"] = write_confidence(*predicted.confidence);
  }
  if (inexpressible) {
    json["inexpressible"] = inexpressible->message;
  }
  json["place"] = gold.place;
  return json;
}

}  // namespace

std::string as_json(const Evaluation& evaluation, const std::optional<Comparison>& comparison) {
  Json json = {{"all", entry(evaluation.accuracy.all)}};
  for (const auto& [intents, tally] : evaluation.accuracy.by_intents) {
    json[fmt::format("intents={}", intents)] = entry(tally);
  }
  json["sampling_error"] = rounded(evaluation.accuracy.all.margin());
  for (const Tally& fold : evaluation.folds) {
    json["folds"].push_back(entry(fold));
  }
  if (comparison) {
    json["against"] = entry(*comparison);
  }
  if (const FlatAccuracy& flat = evaluation.flat; flat.overall.total > 0) {
    json["flat"] = {{"n", flat.overall.total},
                    {"overall", rounded(flat.overall.percent())},
                    {"slot_f1", rounded(flat.slot_f1())},
                    {"intent", rounded(flat.intents.percent())}};
  }
  if (const Tally& invalid = evaluation.invalid; invalid.total > 0) {
    json["invalid"] = {{"n", invalid.right}, {"share", rounded(invalid.percent())}};
  }
  if (evaluation.resolved.total > 0) {
    json["resolved"] = entry(evaluation.resolved);
  }
  json["out_of_scope"] = entry(evaluation.out_of_scope);
  if (evaluation.frame_confidence.claims() + evaluation.intent_confidence.claims() > 0) {
    json["calibration"] = {{"frames", entry(evaluation.frame_confidence)},
                           {"intents", entry(evaluation.intent_confidence)},
                           {"slots", entry(evaluation.slot_confidence)}};
  }
  for (const auto& [dressing, changed, examples] : evaluation.invariance) {
    json["invariance"][dressing] = {
        {"n", changed.total}, {"changed", rounded(changed.percent())}, {"examples", examples}};
  }
  for (const auto& [confidence, kept, wrong] : evaluation.thresholds) {
    if (kept.total > 0) {
      json["thresholds"].push_back({{"confidence", confidence},
                                    {"kept", rounded(kept.percent())},
                                    {"wrong", rounded(wrong.percent())}});
    }
  }
  for (const auto& [most_wrong, kept, confidence] : evaluation.coverage) {
    json["coverage"].push_back({{"wrong", most_wrong},
                                {"kept", rounded(kept.percent())},
                                {"confidence", confidence ? Json(*confidence) : Json()}});
  }
  if (!evaluation.by_kind.empty()) {
    json["kinds"] = entries(evaluation.by_kind);
  }
  if (evaluation.inexpressible) {
    json["inexpressible"] = *evaluation.inexpressible;
  }
  json["domains"] = entries(evaluation.by_domain);
  json["intents"] = entry(evaluation.intents);
  json["slots"] = entry(evaluation.slots);
  return print_json(json) + '\n';
}

std::string as_json(const Mistake& mistake) {
  return print_json(entry(mistake)) + '\n';
}

std::string changes_as_json(const Comparison& comparison) {
  std::string lines;
  for (const auto& [change, mistakes] :
       {std::pair("lost", &comparison.lost), std::pair("gained", &comparison.gained)}) {
    for (const Mistake& mistake : *mistakes) {
      Json json = entry(mistake);
      json["change"] = change;
      lines += print_json(json) + '\n';
    }
  }
  return lines;
}

}  // namespace espalier::cli

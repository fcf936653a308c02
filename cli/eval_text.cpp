#include <fmt/format.h>
#include <algorithm>
#include <ranges>

#include "cli/formats.h"
#include "io/quoting.h"

// Names stand last in a row, where their width on a terminal does not matter.
namespace espalier::cli {
namespace {

constexpr std::size_t confusions_shown = 10;

std::string label_tables(const LabelReport& report, const std::string& kind) {
  if (report.by_label.empty()) {
    return "";
  }
  const auto row = [](const Retrieval& counts, const std::string& name) {
    return fmt::format("{:>8}{:>11.2f}{:>8.2f}{:>8.2f}  {}\n", counts.wanted, counts.precision(),
                       counts.recall(), counts.f1(), printable(name));
  };
  std::string text =
      fmt::format("{:>8}{:>11}{:>8}{:>8}  {}\n", "gold", "precision", "recall", "F1", kind);
  for (const auto& [name, counts] : report.by_label) {
    text += row(counts, name);
  }
  text += row(report.total(), "all") + '\n';
  if (!report.confusions.empty()) {
    text += fmt::format("{:>8}  gold {} → predicted\n", "times", kind);
    for (const Confusion& pair : report.most_confused(confusions_shown)) {
      text += fmt::format("{:>8}  {} → {}\n", pair.count, printable(gold_name(pair)),
                          printable(predicted_name(pair)));
    }
    text += '\n';
  }
  return text;
}

std::string group_table(const std::map<std::string, Tally>& groups, const char* heading) {
  std::string text = fmt::format("{:>8}{:>14}  {}\n", "rows", "right frames", heading);
  for (const auto& [name, tally] : groups) {
    text += fmt::format("{:>8}{:>13.2f}%  {}\n", tally.total, tally.percent(), printable(name));
  }
  return groups.empty() ? "" : text + '\n';
}

std::string threshold_table(const std::vector<Threshold>& thresholds) {
  std::string text = fmt::format("{:<12}{:>8}{:>16}\n", "confidence", "kept", "wrong of those");
  for (const auto& [confidence, kept, wrong] : thresholds) {
    text += fmt::format("{:<12}{:>7.2f}%{:>15.2f}%\n", fmt::format(">= {}", confidence),
                        kept.percent(), wrong.percent());
  }
  return thresholds.front().kept.total == 0 ? "" : text + '\n';
}

std::string coverage_table(const std::vector<Coverage>& coverage) {
  std::string text = fmt::format("{:<12}{:>8}{:>16}\n", "wrong", "kept", "at confidence");
  for (const auto& [most_wrong, kept, confidence] : coverage) {
    text += fmt::format("{:<12}{:>7.2f}%{:>16}\n", fmt::format("<= {}%", most_wrong),
                        kept.percent(), confidence ? fmt::format(">= {}", *confidence) : "none");
  }
  return coverage.empty() ? "" : text + '\n';
}

std::string frame_table(const Accuracy& accuracy) {
  const auto row = [](const std::string& name, const Tally& tally) {
    return fmt::format("{:<8}{:>8}{:>13.2f}%\n", name, tally.total, tally.percent());
  };
  std::string text = fmt::format("{:<8}{:>8}{:>14}\n", "intents", "rows", "right frames");
  for (const auto& [intents, tally] : accuracy.by_intents) {
    text += row(intent_count_name(intents), tally);
  }
  return text + row("all", accuracy.all);
}

std::string remarks(const Evaluation& all) {
  std::string text =
      fmt::format("sampling error: ± {:.1f} points, at 95%\n", all.accuracy.all.margin());
  if (all.accuracy.all.reworded > 0) {
    text += fmt::format("exact frames, whose typed values are also in the gold's words: {:.2f}%\n",
                        all.accuracy.all.exact().percent());
  }
  if (!all.folds.empty()) {
    const auto [worst, best] = std::ranges::minmax(all.folds, {}, &Tally::percent);
    text += fmt::format("{} folds, each with its own seed: from {:.2f}% to {:.2f}%\n",
                        all.folds.size(), worst.percent(), best.percent());
  }
  if (const FlatAccuracy& flat = all.flat; flat.overall.total > 0) {
    text += fmt::format("{} flat rows: overall {:.2f}%, slot F1 {:.2f}, intent {:.2f}%\n",
                        flat.overall.total, flat.overall.percent(), flat.slot_f1(),
                        flat.intents.percent());
  }
  if (all.resolved.total > 0) {
    text += fmt::format("resolved values: {:.2f}% of {} are right\n", all.resolved.percent(),
                        all.resolved.total);
  }
  if (all.invalid.total > 0) {
    text += fmt::format("invalid frames: {} ({:.2f}%)\n", all.invalid.right, all.invalid.percent());
  }
  if (const Retrieval& empty = all.out_of_scope; empty.wanted + empty.offered > 0) {
    text += fmt::format("out of scope: {} gold, {} predicted; precision {:.2f}, recall {:.2f}\n",
                        empty.wanted, empty.offered, empty.precision(), empty.recall());
  }
  for (const auto& [kind, reliability] :
       {std::pair("frames", &all.frame_confidence), std::pair("intents", &all.intent_confidence),
        std::pair("slots", &all.slot_confidence)}) {
    if (reliability->claims() > 0) {
      text += fmt::format("calibration error of {}: {:.3f}\n", kind, reliability->error());
    }
  }
  for (const Invariance& invariance : all.invariance) {
    text += describe(invariance) + '\n';
  }
  for (const auto& [code, count] :
       all.inexpressible.value_or(std::map<std::string, std::size_t>())) {
    text += fmt::format("rows that the ontology cannot express: {} [{}]\n", count, code);
  }
  return text;
}

}  // namespace

std::string as_text(const Evaluation& evaluation) {
  return label_tables(evaluation.slots, "slot") + label_tables(evaluation.intents, "intent") +
         group_table(evaluation.by_domain, "domain") + group_table(evaluation.by_kind, "kind") +
         threshold_table(evaluation.thresholds) + coverage_table(evaluation.coverage) +
         frame_table(evaluation.accuracy) + remarks(evaluation);
}

std::string as_text(const Comparison& comparison, const std::string& other) {
  constexpr std::size_t rows_shown = 5;
  std::string text = fmt::format("\nagainst {}, which gets {:.2f}%:\n", printable(other),
                                 comparison.other.percent());
  for (const auto& [change, mistakes] :
       {std::pair("gained", &comparison.gained), std::pair("lost", &comparison.lost)}) {
    text += fmt::format("rows {}: {}\n", change, mistakes->size());
    for (const Mistake& mistake : *mistakes | std::views::take(rows_shown)) {
      text += fmt::format("  {}\n", printable(mistake.gold.input));
    }
  }
  text += fmt::format("difference: {:+.2f} ± {:.1f} points; p = {:.2g}\n", comparison.difference(),
                      comparison.margin(), comparison.p_value());
  return text + (comparison.p_value() < 0.05
                     ? "that is more than chance in the choice of rows; on little training data, "
                       "another --seed alone can do as much\n"
                     : "chance in the choice of rows could explain that\n");
}

}  // namespace espalier::cli

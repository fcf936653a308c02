#include <fmt/format.h>
#include <algorithm>
#include <cmath>

#include "cli/formats.h"
#include "io/quoting.h"

namespace espalier::cli {
namespace {

constexpr std::size_t confusions_drawn = 15;
constexpr std::size_t mistakes_shown = 500;

constexpr const char* style = R"(
:root { color-scheme: light dark; --line: #8884; --bar: #4a8f5c; --wrong: #e5484d38 }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 70rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.4rem; overflow-wrap: anywhere } h2 { font-size: 1.1rem; margin: 2rem 0 .5rem }
small, th { color: #888; font-weight: normal }
.figures { display: flex; flex-wrap: wrap; gap: 1rem 2.5rem }
.figures b { display: block; font-size: 1.6rem }
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(20rem, 100%), 1fr)); gap: 0 2.5rem; align-items: start }
.long { max-height: 26rem; overflow-y: auto } .long th { position: sticky; top: 0; background: Canvas }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
td, th { padding: .15rem .5rem; border-bottom: 1px solid var(--line); text-align: right }
td:first-child, th:first-child { text-align: left; overflow-wrap: anywhere }
svg { width: 100%; max-width: 22rem; font-size: 5px; fill: currentColor }
article { border-top: 1px solid var(--line); padding: .7rem 0; overflow-wrap: anywhere }
article p { margin: 0 0 .3rem } q { font-weight: 600; white-space: pre-wrap; unicode-bidi: isolate }
ul { list-style: none; margin: 0; padding-left: 1rem; border-left: 1px solid var(--line) }
mark { background: var(--wrong); color: inherit; padding: 0 .2rem; border-radius: 3px }
)";

std::string escaped(std::string_view text) {
  std::string html;
  for (const char byte : printable(text)) {
    const bool special = std::string_view("&<>\"'").find(byte) != std::string_view::npos;
    html += special ? fmt::format("&#{};", static_cast<int>(byte)) : std::string(1, byte);
  }
  return html;
}

using Row = std::vector<std::string>;

/// The first of `rows` is the heading.
std::string table(const std::string& title, const std::vector<Row>& rows) {
  std::string html;
  for (const Row& row : rows) {
    html += "<tr>";
    for (const std::string& cell : row) {
      html += fmt::format("<{0}>{1}</{0}>", &row == rows.data() ? "th" : "td", escaped(cell));
    }
    html += "</tr>\n";
  }
  return fmt::format("<section><h2>{}</h2><div class=long><table>{}</table></div></section>\n",
                     title, html);
}

std::string side_by_side(const std::string& left, const std::string& right) {
  return "<div class=pair>" + left + right + "</div>\n";
}

std::string percent(double value) {
  return fmt::format("{:.1f}", value);
}

std::string figures(const Evaluation& all) {
  std::string html;
  const auto add = [&](const std::string& value, const std::string& name) {
    html += fmt::format("<div><b>{}</b>{}</div>", value, name);
  };
  add(percent(all.accuracy.all.percent()) + '%',
      fmt::format("exact, of {} rows (± {:.1f})", all.accuracy.all.total,
                  all.accuracy.all.margin()));
  add(percent(all.intents.total().f1()), "intent F1");
  add(percent(all.slots.total().f1()), "slot F1");
  if (const Retrieval& empty = all.out_of_scope; empty.wanted > 0) {
    add(percent(empty.precision()) + " / " + percent(empty.recall()),
        "out-of-scope precision / recall");
  }
  if (all.invalid.total > 0) {
    add(std::to_string(all.invalid.right), "invalid frames");
  }
  if (all.inexpressible) {
    std::size_t rows = 0;
    for (const auto& [code, count] : *all.inexpressible) {
      rows += count;
    }
    add(std::to_string(rows), "rows that the ontology cannot express");
  }
  return "<div class=figures>" + html + "</div>\n";
}

std::string exact_frames(const Evaluation& all) {
  const auto row = [](const std::string& name, const Tally& tally) {
    return Row{name, std::to_string(tally.total), percent(tally.percent())};
  };
  std::vector<Row> by_count = {{"intents", "rows", "exact %"}};
  for (const auto& [intents, tally] : all.accuracy.by_intents) {
    by_count.push_back(row(intent_count_name(intents), tally));
  }
  std::vector<Row> by_domain = {{"domain", "rows", "exact %"}};
  for (const auto& [name, tally] : all.by_domain) {
    by_domain.push_back(row(name, tally));
  }
  std::vector<Row> by_kind = {{"kind", "rows", "exact %"}};
  for (const auto& [name, tally] : all.by_kind) {
    by_kind.push_back(row(name, tally));
  }
  std::vector<Row> by_threshold = {{"least confidence", "kept %", "wrong % of those"}};
  for (const auto& [confidence, kept, wrong] : all.thresholds) {
    if (kept.total > 0) {
      by_threshold.push_back(
          {fmt::format("{}", confidence), percent(kept.percent()), percent(wrong.percent())});
    }
  }
  for (const auto& [most_wrong, kept, confidence] : all.coverage) {
    if (confidence) {
      by_threshold.push_back({fmt::format("{}", *confidence), percent(kept.percent()),
                              fmt::format("at most {}", most_wrong)});
    }
  }
  return side_by_side(table("By number of intents", by_count), table("By domain", by_domain)) +
         side_by_side(by_threshold.size() > 1 ? table("By confidence", by_threshold) : "",
                      by_kind.size() > 1 ? table("By kind", by_kind) : "");
}

std::string scores_by_label(const LabelReport& report, const std::string& kind) {
  std::vector<std::pair<std::string, Retrieval>> labels(report.by_label.begin(),
                                                        report.by_label.end());
  std::ranges::stable_sort(labels, std::greater{}, [](const auto& label) {
    return label.second.wanted + label.second.offered - (2 * label.second.right);
  });
  std::vector<Row> rows = {{kind, "gold", "precision", "recall", "F1"}};
  for (const auto& [name, counts] : labels) {
    rows.push_back({name, std::to_string(counts.wanted), percent(counts.precision()),
                    percent(counts.recall()), percent(counts.f1())});
  }
  return table(fmt::format("Each {}, most errors first", kind), rows);
}

std::string confusions(const LabelReport& report, const std::string& kind) {
  std::vector<Row> rows = {{"gold → predicted", "times"}};
  for (const Confusion& pair : report.most_confused(confusions_drawn)) {
    rows.push_back({gold_name(pair) + " → " + predicted_name(pair), std::to_string(pair.count)});
  }
  return table(fmt::format("Most confused {}s", kind), rows);
}

/// A dot for each bin, whose area grows with its claims. Those of an honest parser lie on the line.
std::string diagram(const Reliability& reliability, const std::string& kind) {
  if (reliability.claims() == 0) {
    return "";
  }
  std::string dots;
  for (const auto& [claims, right, summed_confidence] : reliability.bins) {
    if (claims > 0) {
      const double sure = 100 * summed_confidence / static_cast<double>(claims);
      const double accuracy = Tally{right, claims}.percent();
      dots += fmt::format(
          "<circle cx={:.1f} cy={:.1f} r={:.1f} fill='var(--bar)'><title>{} {}s: {:.1f}% sure, "
          "{:.1f}% right</title></circle>",
          sure, 100 - accuracy,
          1 + (0.4 * std::sqrt(Tally{claims, reliability.claims()}.percent())), claims, kind, sure,
          accuracy);
    }
  }
  return fmt::format(
      "<section><h2>Confidence in {}s <small>calibration error {:.3f}</small></h2>"
      "<svg viewBox='-14 -6 122 120' role=img><path d='M0 0H100V100H0ZM0 100L100 0' fill=none "
      "stroke='#888' stroke-width=.3 />{}"
      "<text x=-5 y=106>0</text><text x=98 y=107>1</text><text x=-5 y=3>1</text>"
      "<text x=50 y=109 text-anchor=middle>confidence</text>"
      "<text transform='translate(-5 50) rotate(-90)' text-anchor=middle>share "
      "right</text></svg></section>",
      kind, reliability.error(), dots);
}

std::string marked_unless(bool right, const std::string& text) {
  return right ? escaped(text) : "<mark>" + escaped(text) + "</mark>";
}

/// `next` is at the differences of `intent`, and is moved past those of its descendants.
std::string branch_of(const Intent& intent, std::vector<Differences>::const_iterator& next) {
  const Differences& own = *next++;
  std::string html = "<li>" + marked_unless(!own.intent, intent.name) + "<ul>";
  for (std::size_t index = 0; const Slot& slot : intent.slots) {
    html += "<li>" + marked_unless(!own.slots[index++], slot.name + " = " + slot.value);
    html += slot.child ? "<ul>" + branch_of(*slot.child, next) + "</ul>" : "";
  }
  return html + "</ul>";
}

/// `frame` as nested lists, with a mark on what `other` lacks.
std::string tree(const std::string& title, const Frame& frame, const Record& other) {
  const std::vector<Differences> all = differences(frame, other);
  auto next = all.begin();
  std::string html =
      frame.empty() ? "<li>" + marked_unless(other.frame.empty(), "out of scope") : "";
  for (const Domain& domain : frame.domains) {
    html += "<li>" + escaped(domain.name) + "<ul>";
    for (const Intent& intent : domain.intents) {
      html += branch_of(intent, next);
    }
    html += "</ul>";
  }
  return fmt::format("<div><small>{}</small><ul>{}</ul></div>", title, html);
}

std::string mistake_of(const Mistake& mistake) {
  const auto& [gold, predicted, inexpressible, row] = mistake;
  const Record answer{.frame = predicted.frame.value_or(Frame{}), .flat = gold.flat};
  const std::string title =
      predicted.confidence ? fmt::format("predicted, with confidence {:.2f}", *predicted.confidence)
                           : "predicted";
  return fmt::format(
      "<article><p><q>{}</q> <small>{}</small></p>{}{}</article>\n", escaped(gold.input),
      escaped(gold.place),
      inexpressible
          ? "<p>The ontology cannot express this: " + escaped(inexpressible->message) + "</p>"
          : "",
      side_by_side(tree("gold", gold.frame, answer), predicted.frame
                                                         ? tree(title, answer.frame, gold)
                                                         : "<div><mark>no answer</mark></div>"));
}

/// The surest come first, since they are the likeliest to be faults in the data.
std::string mistakes(std::vector<Mistake> all) {
  std::ranges::stable_sort(all, std::greater{},
                           [](const Mistake& each) { return each.predicted.confidence; });
  const std::size_t shown = std::min(all.size(), mistakes_shown);
  std::string html =
      fmt::format("<h2>Wrong rows, surest first <small>{} of {}{}</small></h2>\n", shown,
                  all.size(), shown < all.size() ? "; --errors writes all" : "");
  for (const Mistake& mistake : std::span(all).first(shown)) {
    html += mistake_of(mistake);
  }
  return html;
}

}  // namespace

std::string as_html(const Evaluation& evaluation, const std::string& title) {
  const auto of_both = [&](const auto& draw) {
    return side_by_side(draw(evaluation.intents, "intent"), draw(evaluation.slots, "slot"));
  };
  return fmt::format(
             "<!doctype html>\n<html lang=en><meta charset=utf-8>"
             "<meta name=viewport content='width=device-width, initial-scale=1'>"
             "<title>{0}</title><style>{1}</style>\n<h1>{0}</h1>\n",
             escaped(title), style) +
         figures(evaluation) + exact_frames(evaluation) + of_both(scores_by_label) +
         of_both(confusions) +
         side_by_side(diagram(evaluation.frame_confidence, "frame"),
                      diagram(evaluation.intent_confidence, "intent") +
                          diagram(evaluation.slot_confidence, "slot")) +
         mistakes(evaluation.mistakes) + "</html>\n";
}

}  // namespace espalier::cli

#include "evaluation/evaluation.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <set>

#include "evaluation/alike_values.h"
#include "grammar/each_slot.h"
#include "io/unicode.h"

namespace espalier {
namespace {

/// An intent, which has no value, or a slot.
struct Item {
  std::string label;
  std::string value = {};

  auto operator<=>(const Item&) const = default;
};

struct Items {
  /// A flat row has each item once, and tells slots apart by where they were said.
  Items(const Frame& frame, bool flat) {
    const auto add = [flat](std::vector<Item>& items, Item item) {
      if (!flat || std::ranges::find(items, item) == items.end()) {
        items.push_back(std::move(item));
      }
    };
    for_each_intent(frame, [&](const Domain& domain, const Intent& intent) {
      if (!intent.name.empty()) {
        add(intents, {domain.name + '.' + intent.name});
      }
      for (const Slot& slot : intent.slots) {
        add(slots,
            {domain.name + '.' + slot.name,
             flat && slot.offsets ? fmt::format("{} {}", slot.offsets->start, slot.offsets->end)
                                  : squeeze(slot.value)});
      }
    });
  }

  std::vector<Item> intents;
  std::vector<Item> slots;
};

/// Takes each pair whose `part` is the same out of both lists, and gives it to `on_pair`.
void pair_off(std::vector<Item>& wanted, std::vector<Item>& offered, const auto& part,
              const auto& on_pair) {
  std::vector<Item> unpaired;
  for (const Item& item : wanted) {
    if (const auto found = std::ranges::find(offered, std::invoke(part, item), part);
        found == offered.end()) {
      unpaired.push_back(item);
    } else {
      on_pair(item, *found);
      offered.erase(found);
    }
  }
  wanted = std::move(unpaired);
}

void score(std::vector<Item> wanted, std::vector<Item> offered, LabelReport& report) {
  for (const Item& item : wanted) {
    ++report.by_label[item.label].wanted;
  }
  for (const Item& item : offered) {
    ++report.by_label[item.label].offered;
  }
  pair_off(wanted, offered, std::identity(),
           [&](const Item& item, const Item&) { ++report.by_label[item.label].right; });
  const auto confuse = [&](const Item& gold, const Item& predicted) {
    ++report.confusions[{gold.label, predicted.label}];
  };
  // The right words under another name, and then the right name for other words.
  pair_off(wanted, offered, &Item::value, confuse);
  pair_off(wanted, offered, &Item::label, confuse);
  for (const Item& item : wanted) {
    confuse(item, {});
  }
  for (const Item& item : offered) {
    confuse({}, item);
  }
}

void add_frames(const Record& gold, const Prediction& prediction, bool right, bool exact,
                Evaluation& all) {
  all.accuracy.add(gold.frame, right, exact);
  std::set<std::string> domains;
  for (const Domain& domain : gold.frame.domains) {
    if (domains.insert(domain.name).second) {
      all.by_domain[domain.name].add(right, exact);
    }
  }
  if (!gold.kind.empty()) {
    all.by_kind[gold.kind].add(right, exact);
  }
  const bool offers_nothing =
      prediction.frame && prediction.frame->empty() && !prediction.malformed;
  all.out_of_scope.wanted += gold.frame.empty() ? 1 : 0;
  all.out_of_scope.offered += offers_nothing ? 1 : 0;
  all.out_of_scope.right += gold.frame.empty() && offers_nothing ? 1 : 0;
  if (prediction.confidence) {
    all.frame_confidence.add({*prediction.confidence, right});
    for (Threshold& threshold : all.thresholds) {
      const bool kept = *prediction.confidence >= threshold.confidence;
      threshold.kept.add(kept);
      if (kept) {
        threshold.wrong.add(!right);
      }
    }
  }
}

void add_parts(const Record& gold, const Frame& predicted, bool right, Evaluation& all) {
  if (gold.flat) {
    all.flat.add(gold.frame, predicted, right);
  }
  const Tally resolutions = right_resolutions(gold.frame, predicted);
  all.resolved = {all.resolved.right + resolutions.right, all.resolved.total + resolutions.total};
  Items wanted(gold.frame, gold.flat);
  Items offered(predicted, gold.flat);
  score(std::move(wanted.intents), std::move(offered.intents), all.intents);
  score(std::move(wanted.slots), std::move(offered.slots), all.slots);
  for (const Claim& claim : intent_claims(gold, predicted)) {
    all.intent_confidence.add(claim);
  }
  for (const Claim& claim : slot_claims(gold, predicted)) {
    all.slot_confidence.add(claim);
  }
}

/// No threshold can part `claims` that are equally sure, to the four decimals that records have.
Coverage coverage_of(const std::vector<Claim>& claims, std::size_t rows, int most_wrong) {
  std::map<double, Tally, std::greater<>> by_confidence;
  for (const auto& [confidence, right, doubts] : claims) {
    by_confidence[std::floor((confidence * 1e4) + 1e-9) / 1e4].add(right);
  }
  Coverage best{most_wrong, {0, rows}};
  Tally kept;
  for (const auto& [confidence, more] : by_confidence) {
    kept = {kept.right + more.right, kept.total + more.total};
    if (100 * (kept.total - kept.right) <= most_wrong * kept.total) {
      best = {most_wrong, {kept.total, rows}, confidence};
    }
  }
  return best;
}

}  // namespace

Retrieval LabelReport::total() const {
  Retrieval sum;
  for (const auto& [label, counts] : by_label) {
    sum = {sum.wanted + counts.wanted, sum.offered + counts.offered, sum.right + counts.right};
  }
  return sum;
}

std::vector<Confusion> LabelReport::most_confused(std::size_t count) const {
  std::vector<Confusion> all;
  all.reserve(confusions.size());
  for (const auto& [pair, times] : confusions) {
    all.push_back({pair.first, pair.second, times});
  }
  std::ranges::stable_sort(all, std::greater{}, &Confusion::count);
  all.resize(std::min(all.size(), count));
  return all;
}

Evaluation evaluate(const std::vector<Record>& gold, const Predictions& predictions,
                    const Obstacles* obstacles, const Ontology* types) {
  const Predictions alike =
      types != nullptr ? with_gold_words(gold, predictions, *types) : predictions;
  Evaluation all;
  all.predictions = predictions;
  if (obstacles != nullptr) {
    all.inexpressible.emplace();
  }
  std::vector<Claim> claims;
  for (std::size_t row = 0; row < gold.size(); ++row) {
    const Record& record = gold[row];
    const Prediction& prediction = alike[row];
    const bool right =
        prediction.frame && !prediction.malformed && is_right(record, *prediction.frame);
    if (prediction.confidence) {
      claims.push_back({*prediction.confidence, right});
    }
    add_frames(record, prediction, right,
               is_right(record, predictions[row].frame.value_or(Frame())), all);
    add_parts(record, prediction.frame.value_or(Frame{}), right, all);
    const std::optional<Violation> fault = obstacles != nullptr ? (*obstacles)[row] : std::nullopt;
    if (fault && all.inexpressible) {
      ++(*all.inexpressible)[fault->code];
    }
    if (!right) {
      all.mistakes.push_back({record, predictions[row], fault, row});
    }
  }
  if (!claims.empty()) {
    all.coverage = {coverage_of(claims, gold.size(), 1), coverage_of(claims, gold.size(), 5)};
  }
  return all;
}

}  // namespace espalier

#include "corpus/assign.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <utility>

#include "io/strings.h"
#include "io/unicode.h"
#include "text/vocabulary.h"

namespace espalier {
namespace {

/// A whole slot, by its name, or a word outside any.
struct Unit {
  std::string key;
  bool is_slot = false;
};

std::vector<Intent>& intents_of(Record& row) {
  return row.frame.domains.front().intents;
}

std::vector<Unit> units_of(Record& row) {
  std::vector<Unit> units;
  int taken = 0;
  const auto take_words = [&](int end) {
    for (const std::string_view word : split(slice(row.input, {taken, end}).value_or(""), ' ')) {
      if (!word.empty()) {
        units.push_back({squeeze(word)});
      }
    }
  };
  for (const Slot& slot : intents_of(row).front().slots) {
    const Offsets offsets = slot.offsets.value_or(Offsets{});
    take_words(offsets.start);
    units.push_back({" " + slot.name, true});
    taken = offsets.end;
  }
  take_words(count_code_points(row.input));
  return units;
}

/// How often one intent's sentences hold each unit.
class UnigramModel {
 public:
  void note(const std::vector<Unit>& units) {
    for (const Unit& unit : units) {
      ++counts_[unit.key];
    }
    total_ += static_cast<double>(units.size());
  }

  double log_likelihood(const Unit& unit) const {
    // As if it had also seen 100 units, drawn evenly from 1,000.
    const auto found = counts_.find(unit.key);
    return std::log(((found == counts_.end() ? 0 : found->second) + 0.1) / (total_ + 100));
  }

 private:
  TextMap<double> counts_;
  double total_ = 0;
};

struct Segmentation {
  /// The sentence that each unit is in.
  std::vector<int> owners;
  double log_likelihood = 0;
};

/// By Viterbi's algorithm.
Segmentation segment(const std::vector<Unit>& units, const std::vector<Intent>& intents,
                     std::map<std::string, UnigramModel>& all) {
  std::vector<const UnigramModel*> models;
  std::ranges::transform(intents, std::back_inserter(models),
                         [&](const Intent& intent) { return &all[intent.name]; });
  constexpr double unmarked_cut = -20;
  const auto sentences = static_cast<int>(models.size());
  std::vector<double> best(sentences, -std::numeric_limits<double>::infinity());
  best.front() = 0;
  std::vector<std::vector<bool>> begins;
  for (const Unit& unit : units) {
    const double cut = unit.key == "and" || unit.key == "," ? 0 : unmarked_cut;
    std::vector<bool>& begun = begins.emplace_back(sentences);
    for (int sentence = sentences - 1; sentence >= 0; --sentence) {
      begun[sentence] =
          begins.size() > 1 && sentence > 0 && best[sentence - 1] + cut > best[sentence];
      best[sentence] = (begun[sentence] ? best[sentence - 1] + cut : best[sentence]) +
                       models[sentence]->log_likelihood(unit);
    }
  }
  std::vector<int> owners(units.size());
  int sentence = std::min(sentences, static_cast<int>(units.size())) - 1;
  for (auto at = std::ssize(units) - 1; at >= 0; --at) {
    owners[at] = sentence;
    sentence -= begins[at][sentence] ? 1 : 0;
  }
  return {std::move(owners), best.back()};
}

/// Puts `intents` in the order that fits `units` best, if they are few enough to try each.
void reorder(std::vector<Intent>& intents, const std::vector<Unit>& units,
             std::map<std::string, UnigramModel>& models) {
  constexpr std::size_t most_intents = 4;
  if (intents.size() > most_intents) {
    return;
  }
  double best = segment(units, intents, models).log_likelihood;
  std::vector<Intent> order = intents;
  std::ranges::sort(order, {}, &Intent::name);
  do {
    if (const double fit = segment(units, order, models).log_likelihood; fit > best) {
      best = fit;
      intents = order;
    }
  } while (std::ranges::next_permutation(order, {}, &Intent::name).found);
}

}  // namespace

void assign_slots(std::span<Record* const> rows, LabelOrder order) {
  std::map<std::string, UnigramModel> models;
  for (Record* row : rows) {
    if (intents_of(*row).size() == 1) {
      models[intents_of(*row).front().name].note(units_of(*row));
    }
  }
  for (Record* row : rows) {
    std::vector<Intent>& intents = intents_of(*row);
    if (intents.size() == 1) {
      continue;
    }
    const std::vector<Unit> units = units_of(*row);
    std::vector<Slot> slots = std::exchange(intents.front().slots, {});
    if (order == LabelOrder::any) {
      reorder(intents, units, models);
    }
    const std::vector<int> owners = segment(units, intents, models).owners;
    auto slot = slots.begin();
    for (std::size_t at = 0; at < units.size(); ++at) {
      if (units[at].is_slot) {
        intents[owners[at]].slots.push_back(std::move(*slot++));
      }
    }
  }
}

}  // namespace espalier

#include "training/training_data.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <set>
#include <utility>

#include "corpus/locate.h"
#include "decoder/labels/label_set.h"
#include "evaluation/expressible.h"
#include "grammar/walk.h"
#include "training/augment/compose.h"

namespace espalier {
namespace {

/// Examples are sorted by length within pools of this many batches, so batches vary between epochs.
constexpr std::size_t batches_per_pool = 50;
/// Where utterances are longer than this on average, a batch has fewer of them.
constexpr std::size_t usual_tokens = 32;

Problem left_out(const Record& record, const InputError& error) {
  return {Problem::Severity::error, record.place, std::string("left out: ") + error.what()};
}

Batch pointers_to(const std::vector<Example>& examples) {
  Batch all;
  std::ranges::transform(examples, std::back_inserter(all),
                         [](const Example& example) { return &example; });
  return all;
}

TextMap<int> count_tokens(const std::vector<Record>& records) {
  TextMap<int> counts;
  for (const Record& record : records) {
    const Utterance utterance(record.input);
    for (int at = 0; at < utterance.size(); ++at) {
      ++counts[std::string(utterance.folded({at, at}))];
    }
  }
  return counts;
}

}  // namespace

std::vector<Record> locate_all(const std::vector<Record>& records, const Ontology& ontology,
                               std::vector<Problem>& problems) {
  const Validator validator(ontology);
  const Grammar grammar(Inventory(ontology, {}), ontology);
  std::vector<Record> located;
  for (Record record : records) {
    resolve_synonyms(record, validator);
    try {
      if (const std::optional<Violation> fault = first_fault(record, validator)) {
        throw InputError(fault->code, fault->message);
      }
      if (fold(record.input).empty()) {
        problems.push_back(
            {Problem::Severity::warning, record.place, "left out: the input is blank"});
      } else {
        located.push_back(locate(record, grammar, problems));
      }
    } catch (const InputError& error) {
      problems.push_back(left_out(record, error));
    }
  }
  return located;
}

void check_dev(std::vector<Record>& dev, const Ontology& ontology, std::vector<Problem>& problems) {
  const Validator validator(ontology);
  for (Record& record : dev) {
    resolve_synonyms(record, validator);
    if (const std::optional<Violation> fault = why_inexpressible(record, validator)) {
      problems.push_back({Problem::Severity::warning, record.place,
                          "this dev row will count as wrong: " + fault->message});
    }
  }
}

std::vector<std::string> implied_values(const std::vector<Record>& located) {
  std::set<std::string> values;
  for (const Record& record : located) {
    for (const Domain& domain : record.frame.domains) {
      for (const Intent& intent : domain.intents) {
        for (const Slot& slot : intent.slots) {
          if (!slot.offsets) {
            values.insert(slot.value);
          }
        }
      }
    }
  }
  return {values.begin(), values.end()};
}

std::vector<std::string> frequent_words(const std::vector<Record>& records, std::size_t min_count) {
  TextMap<int> counts = count_tokens(records);
  std::vector<std::string> words;
  for (const auto& [word, count] : counts) {
    if (std::cmp_greater_equal(count, min_count)) {
      words.push_back(word);
    }
  }
  std::ranges::sort(words);
  std::ranges::stable_sort(words, std::greater{},
                           [&](const std::string& word) { return counts[word]; });
  return words;
}

TrainingData::TrainingData(std::vector<Record> located, const ModelInfo& info,
                           std::vector<Problem>& problems)
    : grammar_(Inventory(info.ontology, info.values), info.ontology),
      counts_(count_tokens(located)),
      swapper_(located) {
  for (Record& record : located) {
    try {
      examples_.push_back(spell(record));
      records_.push_back(std::move(record));
    } catch (const InputError& error) {
      problems.push_back(left_out(record, error));
    }
  }
}

Example TrainingData::spell(const Record& record) const {
  Utterance utterance = within_limits(record.input);
  std::vector<Action> walk =
      walk_of(record.frame, grammar_, utterance, grammar_.rules().match(utterance));
  std::vector<int> counts(utterance.size());
  for (int at = 0; at < utterance.size(); ++at) {
    // A connective that composing added may be in no row, and is no rare word for all that.
    const auto found = counts_.find(utterance.folded({at, at}));
    counts[at] = found == counts_.end() ? std::numeric_limits<int>::max() : found->second;
  }
  return {std::move(utterance), std::move(walk), std::move(counts)};
}

Batch TrainingData::examples() const {
  return pointers_to(examples_);
}

std::vector<LabelCount> TrainingData::label_counts() const {
  std::vector<std::vector<Clause>> frames;
  frames.reserve(size());
  for (const Example& example : examples_) {
    frames.push_back(clauses_of(example.walk, grammar_.inventory().actions()));
  }
  return count_labels(frames, grammar_.inventory());
}

std::string TrainingData::fingerprint() const {
  std::string all;
  for (const Example& example : examples_) {
    all += example.utterance.text();
    for (const Action action : example.walk) {
      all.append("\n").append(std::to_string(number(action)));
    }
  }
  return digest(all);
}

void TrainingData::augment(const Augmentation& augmentation, std::mt19937_64& random) {
  // A new row can pass a limit or break a slot's rule. Its parts are still learnt as they were.
  const auto add = [&](const Record& record) {
    try {
      epoch_.push_back(spell(record));
      return true;
    } catch (const InputError&) {
      return false;
    }
  };
  epoch_.clear();
  std::vector<Record> parts;
  for (std::size_t row = 0; row < size(); ++row) {
    Record& part = parts.emplace_back(swapper_.swap(records_[row], augmentation.swap, random));
    if (part.input == records_[row].input || !add(part)) {
      part = records_[row];
      epoch_.push_back(examples_[row]);
    }
  }
  const auto count = std::llround(augmentation.compose * static_cast<double>(size()));
  std::ranges::for_each(compose(parts, count, random), add);
}

std::vector<Batch> TrainingData::make_epoch(std::uint64_t seed, const Augmentation& augmentation,
                                            std::size_t batch_size) {
  std::mt19937_64 random(seed);
  augment(augmentation, random);
  Batch all = pointers_to(epoch_);
  std::ranges::shuffle(all, random);

  std::vector<Batch> batches;
  for (std::span rest(all); !rest.empty();) {
    const std::span pool = rest.first(std::min(rest.size(), batch_size * batches_per_pool));
    rest = rest.subspan(pool.size());
    std::ranges::stable_sort(pool, {},
                             [](const Example* example) { return example->utterance.size(); });
    batches.emplace_back();
    for (const Example* example : pool) {
      const std::size_t count = batches.back().size();
      if (count == batch_size || count * example->utterance.size() > batch_size * usual_tokens) {
        batches.emplace_back();
      }
      batches.back().push_back(example);
    }
  }
  std::ranges::shuffle(batches, random);
  return batches;
}

}  // namespace espalier

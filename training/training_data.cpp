#include "training/training_data.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <set>
#include <utility>

#include "decoder/labels/label_set.h"
#include "grammar/walk.h"
#include "training/augment/compose.h"
#include "training/augment/sample.h"

namespace espalier {
namespace {

/// Examples are sorted by length within pools of this many batches, so batches vary between epochs.
constexpr std::size_t batches_per_pool = 50;
/// Where utterances are longer than this on average, a batch has fewer of them.
constexpr std::size_t usual_tokens = 32;

Batch pointers_to(const std::vector<Example>& examples) {
  Batch all;
  std::ranges::transform(examples, std::back_inserter(all),
                         [](const Example& example) { return &example; });
  return all;
}

}  // namespace

TrainingData::TrainingData(std::vector<Record> located, const ModelInfo& info,
                           std::vector<Problem>& problems)
    : grammar_(Inventory(info.ontology, info.values), info.ontology, Grammar::RowLists::yes),
      tokenizer_(info.make_tokenizer()),
      counts_(count_tokens(located, tokenizer_)),
      swapper_(located, tokenizer_.version) {
  if (info.rule_evidence()) {
    list_maker_.emplace(located, info.ontology, tokenizer_.version);
  }
  if (has_types(info.ontology)) {
    speech_.emplace(info.ontology, tokenizer_.version);
  }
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
  Utterance utterance = grammar_.tokenize(tokenizer_, record.input, record.lists);
  std::vector<Action> walk =
      walk_of(record.frame, grammar_, utterance, grammar_.match(utterance, record.lists));
  std::vector<int> counts(utterance.size());
  for (int at = 0; at < utterance.size(); ++at) {
    // A connective that composing added may be in no row, and is no rare word for all that.
    const auto found = counts_.find(utterance.folded({at, at}));
    counts[at] = found == counts_.end() ? std::numeric_limits<int>::max() : found->second;
  }
  return {std::move(utterance), std::move(walk), std::move(counts), record.lists};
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

Record TrainingData::varied(const Record& record, const Augmentation& augmentation,
                            std::mt19937_64& random) const {
  Record result = swapper_.swap(record, augmentation.swap, random);
  if (speech_) {
    const bool transcribed = chance(augmentation.spoken_rows, random);
    if (transcribed || chance(augmentation.spoken_rows, random)) {
      speech_->redraw_numbers(result, random);
    }
    if (transcribed) {
      speech_->transcribe(result, random);
    }
  }
  if (list_maker_ && chance(augmentation.made_lists, random)) {
    list_maker_->vary(result, random);
  }
  return result;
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
    Record& part = parts.emplace_back(varied(records_[row], augmentation, random));
    const bool same = part.input == records_[row].input && part.lists == records_[row].lists;
    if (same || !add(part)) {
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

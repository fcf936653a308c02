#include "training/training_data.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <set>
#include <utility>

#include "decoder/labels/label_set.h"
#include "grammar/walk.h"
#include "records/each_slot.h"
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
                           std::vector<Problem>& problems, Wording wording)
    : ontology_(info.ontology),
      options_(info.options),
      grammar_(Inventory(ontology_, info.values), ontology_, Grammar::RowLists::yes),
      tokenizer_(info.make_tokenizer()),
      phrases_(std::move(wording.phrases)),
      templates_(std::move(wording.templates)),
      request_lists_(ontology_, options_.number("listed_values", 0, 1), tokenizer_.version) {
  const std::size_t labelled = located.size();
  std::ranges::move(wording.template_sample, std::back_inserter(located));
  counts_ = count_tokens(located, tokenizer_);
  swapper_ = ValueSwapper(located, tokenizer_.version);
  if (options_.number("blend", 0, 1) > 0) {
    blender_.emplace(located);
  }
  if (info.rule_evidence()) {
    list_maker_.emplace(located, ontology_, tokenizer_.version);
  }
  const bool makes_speech = options_.number("made_speech", 0, 10) > 0;
  if (makes_speech || has_types(ontology_)) {
    speech_style_.emplace(ontology_,
                          has_types(ontology_) ? ontology_.language : phrases_.language(),
                          tokenizer_.version);
  }
  if (makes_speech) {
    std::vector<Record> listed = located;
    std::mt19937_64 random(listed.size());
    for (Record& row : listed) {
      request_lists_.fill(row, random);
    }
    speech_maker_ = std::make_unique<SpeechMaker>(listed, ontology_, phrases_);
    // Made rows have these words often, however rare they are in the labelled ones.
    for (const std::string& word : phrases_.words(tokenizer_.version)) {
      counts_.erase(word);
    }
  }
  for (std::size_t row = 0; Record& record : located) {
    const bool is_labelled = row++ < labelled;
    try {
      examples_.push_back(spell(record));
      records_.emplace_back(std::move(record)).kind.clear();
      labelled_ += is_labelled ? 1 : 0;
    } catch (const InputError& error) {
      problems.push_back(left_out(record, error));
    }
  }
  turns_ = balanced_places(std::span(records_).first(labelled_),
                           options_.number("balance_intents", 0, 1));
}

std::size_t TrainingData::size() const {
  const bool has_samples = templates_ && records_.size() > labelled_;
  return turns_.size() +
         (has_samples ? templates_->size() * options_.integer("template_rows", 0, 10'000) : 0);
}

std::vector<int> TrainingData::counts_of(const Utterance& utterance) const {
  std::vector<int> counts(utterance.size());
  for (int at = 0; at < utterance.size(); ++at) {
    // A word that training itself added may be in no row, and is no rare word for all that.
    const auto found = counts_.find(utterance.folded({at, at}));
    counts[at] = found == counts_.end() ? std::numeric_limits<int>::max() : found->second;
  }
  return counts;
}

Example TrainingData::spell(const Record& record) const {
  Utterance utterance = grammar_.tokenize(tokenizer_, record.input, record.lists);
  std::vector<Action> walk =
      walk_of(record.frame, grammar_, utterance, grammar_.match(utterance, record.lists));
  std::vector<int> counts = counts_of(utterance);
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
  std::string all = phrases_.own_text();
  for (const Example& example : examples_) {
    all += example.utterance.text();
    for (const Action action : example.walk) {
      all.append("\n").append(std::to_string(number(action)));
    }
  }
  return digest(all);
}

void TrainingData::transcribe(Record& record, std::mt19937_64& random) const {
  if (!speech_style_) {
    return;
  }
  const double share = options_.number("spoken_rows", 0, 1);
  const bool transcribed = chance(share, random);
  if (transcribed || chance(share, random)) {
    speech_style_->redraw_numbers(record, random);
  }
  if (transcribed) {
    const std::string before = record.input;
    speech_style_->transcribe(record, random);
    record.kind = record.kind.empty() && record.input != before ? "spoken" : record.kind;
  }
}

Record TrainingData::varied(Record record, std::mt19937_64& random) const {
  record = swapper_.swap(std::move(record), options_.number("swap", 0, 1), random);
  if (blender_ && chance(options_.number("blend", 0, 1), random)) {
    record = blender_->blend(std::move(record), random);
  }
  transcribe(record, random);
  if (list_maker_ && chance(options_.number("made_lists", 0, 1), random)) {
    list_maker_->vary(record, random);
  }
  request_lists_.fill(record, random);
  return record;
}

bool TrainingData::add(Record record, Epoch& epoch) const try {
  if (fold(record.input).empty()) {
    return false;
  }
  epoch.examples.push_back(spell(record));
  epoch.rows.push_back(std::move(record));
  return true;
} catch (const InputError&) {
  return false;
}

Epoch TrainingData::draw_epoch(double compose, std::mt19937_64& random) {
  Epoch epoch;
  for (const std::size_t row : turns_) {
    Record changed = varied(records_[row], random);
    const bool same = changed.input == records_[row].input && changed.lists == records_[row].lists;
    if (same || !add(std::move(changed), epoch)) {
      epoch.examples.push_back(examples_[row]);
      epoch.rows.push_back(records_[row]);
    }
  }
  if (templates_) {
    std::vector<Problem> already_reported;
    const auto rows_each = static_cast<int>(options_.integer("template_rows", 0, 10'000));
    for (const Record& row : locate_all(templates_->sample(rows_each, random), ontology_,
                                        already_reported, tokenizer_)) {
      if (!add(varied(row, random), epoch)) {
        add(row, epoch);
      }
    }
  }
  for (const Record& row :
       speech_maker_ ? speech_maker_->make(options_, size(), random) : std::vector<Record>()) {
    Record spoken = row;
    transcribe(spoken, random);
    if (!add(std::move(spoken), epoch)) {
      add(row, epoch);
    }
  }

  std::vector<const Record*> parts;
  std::ranges::transform(epoch.rows, std::back_inserter(parts),
                         [](const Record& row) { return &row; });
  const Composer composer(parts, phrases_);
  const bool cut_first = options_.flag("boundaries");
  std::vector<Record> joined(
      composer.empty() ? 0 : std::llround(compose * static_cast<double>(size())));
  std::ranges::generate(joined, [&] {
    return composer.join(cut_first ? Composer::Style::plain : Composer::Style::any, random).record;
  });
  for (Record& row : joined) {
    add(std::move(row), epoch);
  }
  if (cut_first) {
    epoch.boundary_rows = std::make_unique<BoundaryRows>(epoch.rows, phrases_);
  }
  return epoch;
}

std::vector<Record> TrainingData::made_rows(const Epoch& epoch) const {
  std::vector<Record> rows;
  for (auto example = epoch.examples.begin(); const Record& row : epoch.rows) {
    const auto& [utterance, walk, counts, lists] = *example++;
    if (!row.kind.empty()) {
      Frame frame = frame_of(walk, grammar_, utterance, grammar_.rules().match(utterance));
      for_each_slot(frame, [](const Domain&, const Intent&, Slot& slot) { slot.resolved.reset(); });
      rows.push_back(
          {.input = row.input, .frame = std::move(frame), .lists = lists, .kind = row.kind});
    }
  }
  return rows;
}

std::vector<BoundaryExample> TrainingData::boundary_examples(const Epoch& epoch, std::uint64_t seed,
                                                             int count) const {
  std::mt19937_64 random(seed);
  std::vector<BoundaryExample> examples;
  for (; count > 0 && epoch.boundary_rows && !epoch.boundary_rows->empty(); --count) {
    const auto [row, parts] = epoch.boundary_rows->draw(random);
    try {
      Utterance utterance = grammar_.tokenize(tokenizer_, row.input, row.lists);
      if (utterance.size() == 0) {
        continue;
      }
      std::vector<int> counts = counts_of(utterance);
      std::vector<BoundaryTag> tags = boundary_tags(utterance, parts);
      examples.push_back({std::move(utterance), std::move(counts), std::move(tags)});
    } catch (const InputError&) {
      continue;  // A join can pass the limit on an utterance's length.
    }
  }
  return examples;
}

Epoch TrainingData::make_epoch(std::uint64_t seed, double compose, std::size_t batch_size) {
  std::mt19937_64 random(seed);
  Epoch epoch = draw_epoch(compose, random);
  Batch all = pointers_to(epoch.examples);
  std::ranges::shuffle(all, random);

  std::vector<Batch>& batches = epoch.batches;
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
  return epoch;
}

}  // namespace espalier

#include "training/training_data.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <utility>

#include "augment/compose.h"
#include "augment/sample.h"
#include "grammar/each_slot.h"
#include "grammar/walk.h"

namespace espalier {
namespace {

/// Examples are sorted by length within pools of this many batches, so batches vary between epochs.
constexpr std::size_t batches_per_pool = 50;
/// Where utterances are longer than this on average, a batch has fewer of them.
constexpr std::size_t usual_tokens = 32;

}  // namespace

TrainingData::TrainingData(std::vector<Record> located, const ModelInfo& info,
                           const TrainingConfig& config, std::vector<Problem>& problems,
                           SyntheticSources sources)
    : ontology_(info.ontology),
      config_(config.augment),
      has_boundaries_(config.network.boundaries),
      has_drafts_(info.has_drafts()),
      grammar_(Inventory(ontology_, info.values), ontology_, Grammar::RowLists::yes,
               info.common_words),
      tokenizer_(info.make_tokenizer()),
      phrases_(std::move(sources.phrases)),
      templates_(std::move(sources.templates)),
      list_filler_(ontology_, config_.listed_values) {
  const std::size_t labelled = located.size();
  std::ranges::move(sources.template_sample, std::back_inserter(located));
  counts_ = count_tokens(located, tokenizer_);
  swapper_ = ValueSwapper(located);
  if (config_.blend > 0) {
    blender_.emplace(located);
  }
  slips_.emplace(located, phrases_);
  if (config.network.rule_evidence) {
    list_generator_.emplace(located, ontology_, slips_);
  }
  const bool makes_speech = config_.speech > 0;
  if (makes_speech || has_types(ontology_)) {
    speech_style_.emplace(ontology_,
                          has_types(ontology_) ? ontology_.language : phrases_.language());
  }
  if (makes_speech) {
    lengthener_.emplace(located, ontology_, phrases_);
    std::vector<Record> listed = located;
    std::mt19937_64 random(listed.size());
    for (Record& row : listed) {
      list_filler_.fill(row, random);
    }
    speech_ = std::make_unique<Speech>(listed, ontology_, phrases_);
    // Synthetic rows have these words often, however rare they are in the labelled ones.
    for (const std::string& word : phrases_.words()) {
      counts_.erase(word);
    }
  }
  for (std::size_t row = 0; Record& record : located) {
    const bool is_labelled = row++ < labelled;
    try {
      examples_.push_back(example_of(record));
      records_.emplace_back(std::move(record)).source = RowSource::data;
      labelled_ += is_labelled ? 1 : 0;
    } catch (const InputError& error) {
      problems.push_back(left_out(record, error));
    }
  }
  turns_ = balanced_places(std::span(records_).first(labelled_), config.balance_intents);
}

std::size_t TrainingData::size() const {
  const bool has_samples = templates_ && records_.size() > labelled_;
  return turns_.size() + (has_samples ? templates_->size() * config_.template_rows : 0);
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

Example TrainingData::example_of(const Record& record) const {
  const CompiledLists::Shared overlay = grammar_.overlay(record.lists);
  Utterance utterance = grammar_.tokenize(tokenizer_, record.input, overlay.get());
  std::vector<Action> walk =
      walk_of(record.frame, grammar_, utterance, grammar_.rules().match(utterance, overlay));
  std::vector<int> counts = counts_of(utterance);
  return {std::move(utterance), std::move(walk), std::move(counts), record.lists};
}

Batch TrainingData::examples() const {
  return pointers_to(examples_);
}

void TrainingData::for_each_plain_row(
    const std::function<void(const Record&, const Utterance&)>& visit) const {
  for (std::size_t row = 0; row < labelled_; ++row) {
    visit(records_[row], examples_[row].utterance);
  }
  if (!templates_ || templates_->size() == 0) {
    return;
  }
  std::mt19937_64 random(labelled_);
  const int rows_each = std::clamp(40'000 / static_cast<int>(templates_->size()), 60, 600);
  for (const Record& row : templates_->sample(rows_each, random)) {
    try {
      visit(row, grammar_.tokenize(tokenizer_, row.input, grammar_.overlay(row.lists).get()));
    } catch (const InputError&) {
      continue;  // Locating the sample has reported that.
    }
  }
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

Record TrainingData::dressed(Record record, std::mt19937_64& random) const {
  if (speech_) {
    record = speech_->dresser.dress(std::move(record), config_, random);
  }
  if (!speech_style_) {
    return record;
  }
  const double share = config_.spoken_rows;
  const bool transcribed = chance(share, random);
  if (transcribed || chance(share, random)) {
    speech_style_->redraw_numbers(record, random);
  }
  if (transcribed) {
    const std::string before = record.input;
    speech_style_->transcribe(record, random);
    if (record.source == RowSource::data && record.input != before) {
      record.source = RowSource::spoken;
    }
  }
  return record;
}

Record TrainingData::with_slips(Record record, std::mt19937_64& random) const {
  // A row that was misheard once often is so again.
  for (double share = config_.slips; speech_ && slips_ && chance(share, random);) {
    if (slips_->make_one(record, random) && record.source <= RowSource::spoken) {
      record.source = RowSource::slip;
    }
    share = std::min(share, 0.5);
  }
  return record;
}

Record TrainingData::varied(Record record, std::mt19937_64& random) const {
  if (lengthener_) {
    lengthener_->lengthen(record, random);
  }
  record = swapper_.swap(std::move(record), config_.swap, random);
  if (blender_ && chance(config_.blend, random)) {
    record = blender_->blend(std::move(record), random);
  }
  record = dressed(std::move(record), random);
  if (list_generator_ && chance(config_.synthetic_lists, random)) {
    list_generator_->vary(record, random);
  }
  list_filler_.fill(record, random);
  return with_slips(std::move(record), random);
}

bool TrainingData::add(Record record, Epoch& epoch) const try {
  if (fold(record.input).empty()) {
    return false;
  }
  epoch.examples.push_back(example_of(record));
  epoch.rows.push_back(std::move(record));
  return true;
} catch (const InputError&) {
  return false;
}

Epoch TrainingData::draw_epoch(std::mt19937_64& random) {
  Epoch epoch;
  for (const std::size_t row : turns_) {
    Record changed = varied(records_[row], random);
    const bool same = changed.input == records_[row].input && changed.lists == records_[row].lists;
    const std::optional<Dressing> dressing = same ? changed.dressing : std::nullopt;
    if (same || !add(std::move(changed), epoch)) {
      epoch.examples.push_back(examples_[row]);
      epoch.rows.emplace_back(records_[row]).dressing = dressing;
    }
  }
  if (templates_) {
    std::vector<Problem> already_reported;
    for (const Record& row : locate_all(templates_->sample(config_.template_rows, random),
                                        ontology_, already_reported, tokenizer_)) {
      if (!add(varied(row, random), epoch)) {
        add(row, epoch);
      }
    }
  }
  for (const Record& row :
       speech_ ? speech_->generator.make(config_, size(), random) : std::vector<Record>()) {
    if (!add(with_slips(dressed(row, random), random), epoch)) {
      add(row, epoch);
    }
  }

  const Composer composer(pointers_to(epoch.rows), phrases_);
  std::vector<Record> joined(
      composer.empty() ? 0 : std::llround(config_.compose * static_cast<double>(size())));
  std::ranges::generate(joined, [&] {
    return composer.join(has_boundaries_ ? Composer::Style::plain : Composer::Style::any, random)
        .record;
  });
  for (Record& row : joined) {
    add(std::move(row), epoch);
  }
  if (has_boundaries_) {
    epoch.boundary_rows = std::make_unique<BoundaryRows>(epoch.rows, phrases_);
  }
  return epoch;
}

std::vector<Record> TrainingData::synthetic_rows(const Epoch& epoch) const {
  std::vector<Record> rows;
  for (auto example = epoch.examples.begin(); const Record& row : epoch.rows) {
    const auto& [utterance, walk, counts, lists] = *example++;
    if (row.source != RowSource::data) {
      Frame frame = frame_of(walk, grammar_, utterance, grammar_.rules().match(utterance));
      for_each_slot(frame, [](const Domain&, const Intent&, Slot& slot) {
        slot.resolved.reset();
        slot.confidence.reset();
        // Without it, the words of a similar entry would not be valid.
        slot.match = slot.match == SlotMatch::similar ? slot.match : std::nullopt;
      });
      rows.push_back({.input = row.input,
                      .frame = std::move(frame),
                      .lists = lists,
                      .kind = name_of(row.source)});
    }
  }
  return rows;
}

BoundaryExample TrainingData::boundary_example_of(const JoinedRow& joined,
                                                  std::mt19937_64& random) const {
  const auto& [row, parts, intent_counts] = joined;
  const CompiledLists::Shared overlay = grammar_.overlay(row.lists);
  const Utterance utterance = grammar_.tokenize(tokenizer_, row.input, overlay.get());
  const std::optional<TokenSpan> core = utterance.covering(undressed(row));
  if (!core) {
    throw InputError("empty", "the row has no token");
  }
  BoundaryExample example{utterance, counts_of(utterance), boundary_tags(utterance, parts), *core,
                          grammar_.rules().match(utterance, overlay)};
  if (!has_drafts_) {
    return example;
  }
  const std::vector<Clause> clauses = clauses_of(
      walk_of(row.frame, grammar_, utterance, example.spans), grammar_.inventory().actions());
  // Now and then the tagger leaves the dressing on.
  const TokenSpan kept = chance(0.2, random) ? TokenSpan{0, utterance.size() - 1} : *core;
  std::span rest(clauses);
  for (std::size_t part = 0; part < parts.size(); ++part) {
    const TokenSpan said = utterance.covering(parts[part]).value_or(kept);
    const TokenSpan span{part == 0 ? kept.first : said.first,
                         part + 1 == parts.size() ? kept.last : said.last};
    std::vector<Clause> own;
    for (int left = intent_counts[part]; left > 0; --left) {
      std::ranges::copy(first_tree(rest), std::back_inserter(own));
      rest = rest.subspan(first_tree(rest).size());
    }
    for (Clause& clause : own) {
      clause.shift(-span.first);
    }
    if (span.first <= span.last) {
      example.requests.push_back({example.spans.part(span), span.first, std::move(own)});
    }
  }
  return example;
}

std::vector<BoundaryExample> TrainingData::boundary_examples(const Epoch& epoch, std::uint64_t seed,
                                                             int count) const {
  std::mt19937_64 random(seed);
  std::vector<BoundaryExample> examples;
  const BoundaryRows* rows = epoch.boundary_rows.get();
  for (int drawn = 0; rows != nullptr && !rows->empty() && drawn < (has_drafts_ ? 2 : 1) * count;
       ++drawn) {
    const bool is_plain = has_drafts_ && 2 * drawn >= count;
    const JoinedRow row = is_plain ? rows->draw_any(random) : rows->draw(random);
    try {
      BoundaryExample& example = examples.emplace_back(boundary_example_of(row, random));
      if (is_plain && !has_known_cuts(row.record)) {
        example.tags.clear();
      }
    } catch (const InputError&) {
      continue;  // A join can pass the limit on an utterance's length.
    }
  }
  return examples;
}

Epoch TrainingData::make_epoch(std::uint64_t seed, std::size_t batch_size) {
  std::mt19937_64 random(seed);
  Epoch epoch = draw_epoch(random);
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

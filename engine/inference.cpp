#include "engine/inference.h"

#include <fmt/format.h>
#include <oneapi/tbb/task_arena.h>
#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>
#include <ranges>

#include "engine/boundaries/join_walks.h"
#include "engine/share_out.h"
#include "grammar/walk.h"

namespace espalier {
namespace {

constexpr const char* out_of_memory = "out_of_memory";

template <typename Number>
Number within(const char* name, Number value, Number least, Number most) {
  if (!(value >= least && value <= most)) {
    throw Error(fmt::format("{} must be from {} to {}, not {}", name, least, most, value));
  }
  return value;
}

int count_of(Workers workers) {
  return workers == Workers::arena ? tbb::this_task_arena::max_concurrency() : 1;
}

FirstChoice first_choice_of(const Walk& walk, Frame frame) {
  int index = 0;
  for (Domain& domain : frame.domains) {
    for (Intent& intent : domain.intents) {
      if (index++ == walk.placeholder) {
        intent.name.clear();
      }
    }
  }
  return {std::move(frame), walk.malformed};
}

/// The GPU's `outcomes`, with the CPU's in place of each that the GPU had no room for.
/// `on_cpu` is given one text at a time, which is too few to be sent to the GPU again.
template <typename Outcomes, typename OnCpu>
Outcomes filled_in(Outcomes outcomes, std::span<const std::string> texts, const OnCpu& on_cpu) {
  for (std::size_t row = 0; row < texts.size(); ++row) {
    const auto* error = std::get_if<InputError>(&outcomes[row]);
    if (error != nullptr && error->code() == out_of_memory) {
      outcomes[row] = on_cpu(texts.subspan(row, 1)).front();
    }
  }
  return outcomes;
}

}  // namespace

Inference::Inference(const ModelInfo& info, const StoredTensors& weights,
                     const ParserOptions& options, const cuda::Accelerator* accelerator)
    : scopes_(std::make_shared<Scopes>(info.ontology, info.values, options)),
      scope_(scopes_->first()),
      tokenizer_(std::make_shared<Tokenizer>(info.make_tokenizer())),
      now_(options.now ? std::optional(Now::parse(*options.now)) : std::nullopt),
      frame_calibration_(info.frame_calibration),
      intent_calibration_(info.intent_calibration),
      settings_{options.beam,  options.n_best,         options.max_steps,
                options.prune, options.min_confidence, options.max_intents},
      search_{.stop_penalty = info.stop_penalty},
      on_accelerator_(accelerator != nullptr) {
  apply_settings();
  StoredTensors rest = weights;
  const SearcherSetup setup{info, rest, options, accelerator};
  if (info.has_boundary_tagger()) {
    const StoredTensors own = take_boundary_weights(rest);
    const bool tuned = options.backend == Backend::tuned && !on_accelerator_;
    boundaries_ = std::make_shared<BoundaryTagger>(
        info, view_weights(own, tuned ? setup.cpu_precision() : Precision::fp32));
  }
  searcher_ = make_searcher(setup);
}

Inference Inference::on_device(const ModelInfo& info, const StoredTensors& weights,
                               const ParserOptions& options) {
  if (options.device != Device::automatic) {
    return {info, weights, options, cuda::accelerator_for(options.device)};
  }
  if (!cuda::has_driver()) {
    return {info, weights, options};
  }
  Inference inference = with_offload(info, weights, options, cuda::gpu, GpuOffload::start_time);
  if (!cuda::may_have_gpu() || options.precision == Precision::int8) {
    inference.offload_->start();  // This fails at once, and keeps the reason.
  }
  return inference;
}

Inference Inference::with_offload(const ModelInfo& info, const StoredTensors& weights,
                                  const ParserOptions& options, GpuOffload::FindGpu find,
                                  GpuOffload::Seconds patience) {
  Inference inference(info, weights, options);
  StoredTensors rest = weights;
  take_boundary_weights(rest);
  inference.offload_ = std::make_shared<GpuOffload>(info, rest, options, std::move(find), patience);
  return inference;
}

std::optional<Inference> Inference::offloaded(std::span<const std::string> texts,
                                              Workers workers) const {
  // Models, options and texts differ a hundredfold in cost, so a few of the texts are timed.
  const auto time_on_cpu = [&] {
    constexpr std::size_t sample = GpuOffload::fewest_in_a_batch / 4;
    const auto began = std::chrono::steady_clock::now();
    parse(texts.first(sample));
    const GpuOffload::Seconds taken = std::chrono::steady_clock::now() - began;
    return taken * texts.size() / sample / count_of(workers);
  };
  std::optional<Inference> there;
  if (auto searcher = offload_ ? offload_->searcher_for(texts.size(), time_on_cpu) : nullptr) {
    there = *this;
    there->searcher_ = std::move(searcher);
    there->on_accelerator_ = true;
    there->offload_ = nullptr;
  }
  return there;
}

Device Inference::device() const {
  if (offload_ && !offload_->has_failed()) {
    return Device::automatic;
  }
  return on_accelerator_ ? Device::cuda : Device::cpu;
}

std::string Inference::describe_device() const {
  if (offload_) {
    return offload_->describe();
  }
  return on_accelerator_ ? "the " + cuda::gpu().description : "the CPU";
}

Inference Inference::with(const RequestOptions& request) const {
  Inference changed = *this;
  changed.settings_.beam = request.beam.value_or(settings_.beam);
  changed.settings_.n_best = request.n_best.value_or(settings_.n_best);
  changed.settings_.max_intents = request.max_intents.value_or(settings_.max_intents);
  if (request.min_confidence) {
    changed.settings_.min_confidence = request.min_confidence;
  }
  if (request.now) {
    changed.now_ = Now::parse(*request.now);
  }
  if (!request.only.empty() || !request.lists.empty()) {
    changed.scope_ = scopes_->with(scope_, request);
  }
  changed.apply_settings();
  return changed;
}

void Inference::apply_settings() {
  const double by_default = scope_->support ? ParserOptions::narrowed_min_confidence : 0;
  const double prune = within("the share to prune at", settings_.prune, 0.0, 1.0);
  min_confidence_ =
      within("the least confidence", settings_.min_confidence.value_or(by_default), 0.0, 1.0);
  search_.n_best = within("n-best", settings_.n_best, 1, Limits::beam);
  search_.beam = std::max(within("the beam", settings_.beam, 1, Limits::beam), search_.n_best);
  search_.max_steps = within("the step limit", settings_.max_steps, 1, Limits::steps);
  within("the limit on intents", settings_.max_intents, 1, Limits::intents_per_frame);
  search_.margin = search_.n_best == 1 ? -static_cast<float>(std::log(prune)) : -impossible;
}

std::vector<Inference::Batch> Inference::cut_into_batches(Batch utterances, int threads) const {
  // Two for each thread, so that one with short utterances can take another.
  const std::size_t shares = threads == 1 || on_accelerator_ ? 1 : 2 * threads;
  const std::size_t most = (utterances.size() + shares - 1) / shares;
  std::vector<Batch> batches;
  while (!utterances.empty()) {
    std::size_t count = 1;
    while (count < std::min(most, utterances.size()) &&
           searcher_->fits(static_cast<int>(count) + 1, utterances[count]->size(), search_.beam)) {
      ++count;
    }
    batches.push_back(utterances.first(count));
    utterances = utterances.subspan(count);
  }
  return batches;
}

template <typename Answer, typename Read>
std::vector<std::variant<Answer, InputError>> Inference::search_all(
    std::span<const std::string> texts, const SearchOptions& options, Workers workers,
    const Answer& blank, const Read& read) const {
  std::vector<std::variant<Answer, InputError>> outcomes(texts.size(), blank);
  std::vector<Utterance> utterances(texts.size(), Utterance(""));
  std::vector<const Utterance*> waiting;
  for (std::size_t index = 0; index < texts.size(); ++index) {
    try {
      if (utterances[index] = tokenize(texts[index]); utterances[index].size() > 0) {
        waiting.push_back(&utterances[index]);
      }
    } catch (const InputError& error) {
      outcomes[index] = error;
    }
  }
  std::ranges::stable_sort(waiting, {}, &Utterance::size);

  const int threads = count_of(workers);
  const std::vector<Batch> batches = cut_into_batches(waiting, threads);
  const auto answer = [&](std::size_t number) {
    const Batch batch = batches[number];
    std::vector<SpanTable> spans;
    const std::vector<SearchResult> results = search_batch(batch, options, spans);
    for (std::size_t row = 0; row < batch.size(); ++row) {
      auto& outcome = outcomes[batch[row] - utterances.data()];
      if (results[row].out_of_memory) {
        outcome =
            InputError(out_of_memory, "the GPU has too little free memory even for this alone");
      } else {
        outcome = read(results[row], *batch[row], spans[row]);
      }
    }
  };
  // A GPU's batches are mostly few and large. If those were shared, this thread would sit idle
  // while another finished one.
  if (threads == 1 || (on_accelerator_ && batches.size() <= 4)) {
    std::ranges::for_each(std::views::iota(std::size_t{0}, batches.size()), answer);
  } else {
    share_out(batches.size(), answer);
  }
  return outcomes;
}

std::vector<Outcome> Inference::parse(std::span<const std::string> texts, Workers workers) const {
  if (const std::optional<Inference> there = offloaded(texts, workers)) {
    return filled_in(there->parse(texts, workers), texts, [&](auto one) { return parse(one); });
  }
  const Now now = present();
  const auto read = [&](const SearchResult& result, const Utterance& utterance,
                        const SpanTable& spans) { return read_out(result, utterance, spans, now); };
  // A text without a token means nothing, for certain.
  return search_all(texts, search_, workers, Parse{{.confidence = 1}}, read);
}

std::vector<FirstChoiceOutcome> Inference::first_choices(std::span<const std::string> texts,
                                                         Workers workers) const {
  if (const std::optional<Inference> there = offloaded(texts, workers)) {
    return filled_in(there->first_choices(texts, workers), texts,
                     [&](auto one) { return first_choices(one); });
  }
  SearchOptions options = search_;
  options.constrained = false;
  const Now now = present();
  const auto read = [&](const SearchResult& result, const Utterance& utterance,
                        const SpanTable& spans) {
    const Walk& walk = result.walks.front();
    return first_choice_of(walk, frame_of(walk.actions, scope_->choice, utterance, spans, now));
  };
  return search_all(texts, options, workers, FirstChoice{}, read);
}

std::vector<SegmentLattice> Inference::find_requests(Batch batch,
                                                     const SearchOptions& options) const {
  const bool cuts = boundaries_ && options.constrained;
  const std::vector<BoundaryScores> scores =
      cuts ? boundaries_->score(batch) : std::vector<BoundaryScores>();
  std::vector<SegmentLattice> lattices;
  for (std::size_t first = 0; const Utterance* utterance : batch) {
    lattices.push_back(
        cuts ? likely_segments(*utterance, std::span(scores).subspan(first, utterance->size()))
             : uncut(*utterance));
    first += utterance->size();
  }
  return lattices;
}

std::vector<SearchResult> Inference::search_batch(Batch batch, const SearchOptions& options,
                                                  std::vector<SpanTable>& spans) const {
  const std::vector<SegmentLattice> lattices = find_requests(batch, options);
  spans.resize(batch.size());
  // A deque keeps the addresses that `pieces` hold.
  std::deque<Utterance> parts;
  std::deque<SpanTable> tables;
  std::vector<Piece> pieces;
  for (std::size_t row = 0; row < batch.size(); ++row) {
    const Utterance& text = *batch[row];
    spans[row] = scope_->choice.rules().match(text);
    const std::optional<Grammar>& support = scope_->support;
    const Piece whole{&text, &spans[row],
                      support ? &tables.emplace_back(support->rules().match(text)) : &spans[row]};
    for (const auto& [span, score] : lattices[row].segments) {
      Piece& piece = pieces.emplace_back(whole);
      if (span != TokenSpan{0, text.size() - 1}) {
        piece.utterance = &parts.emplace_back(text.part(span));
        piece.allowed = &tables.emplace_back(whole.allowed->part(span));
        piece.supported =
            support ? &tables.emplace_back(whole.supported->part(span)) : piece.allowed;
      }
    }
  }
  std::vector<SearchResult> found = search_pieces(pieces, options);
  if (!options.constrained) {
    return found;
  }
  std::vector<SearchResult> results;
  for (std::size_t first = 0; const SegmentLattice& lattice : lattices) {
    const std::span own = std::span(found).subspan(first, lattice.segments.size());
    results.push_back(join_walks(lattice, own, scope_->choice.automaton(spans[results.size()]),
                                 options, settings_.max_intents));
    first += own.size();
  }
  return results;
}

std::vector<SearchResult> Inference::search_pieces(std::span<const Piece> pieces,
                                                   const SearchOptions& options) const {
  std::vector<std::size_t> order(pieces.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t at) { return pieces[at].utterance->size(); });
  std::vector<const Utterance*> sorted;
  std::ranges::transform(order, std::back_inserter(sorted),
                         [&](std::size_t at) { return pieces[at].utterance; });

  std::vector<SearchResult> results(pieces.size());
  for (auto next = order.begin(); const Batch batch : cut_into_batches(sorted, 1)) {
    std::vector<Masks> masks;
    std::vector<MatchedText> texts;
    for (const std::size_t at : std::span(next, batch.size())) {
      const auto& [utterance, allowed, supported] = pieces[at];
      masks.push_back({scope_->widest().automaton(*supported), scope_->choice.automaton(*allowed)});
      texts.push_back({utterance, scope_->widest().evidence(*supported)});
    }
    for (SearchResult& result : searcher_->search(texts, masks, options)) {
      results[*next++] = std::move(result);
    }
  }
  return results;
}

Parse Inference::read_out(const SearchResult& result, const Utterance& utterance,
                          const SpanTable& spans, const Now& now) const {
  // At most one reading is right, so together they claim no more than certainty.
  double unclaimed = 1;
  const auto reading_of = [&](const Walk& walk) {
    Reading reading{frame_of(walk.actions, scope_->choice, utterance, spans, now),
                    std::min(frame_calibration_(walk.probability), unclaimed), walk.truncated};
    unclaimed -= reading.confidence;
    auto probability = walk.intent_probabilities.begin();
    for (Domain& domain : reading.frame.domains) {
      for (Intent& intent : domain.intents) {
        // An intent is right whenever its frame is.
        intent.confidence = std::max(intent_calibration_(*probability++), reading.confidence);
      }
    }
    return reading;
  };
  Reading best = reading_of(result.walks.front());
  const bool rejected = !best.frame.empty() && best.confidence < min_confidence_;
  const double of_nothing = std::min(frame_calibration_(result.empty_probability), unclaimed);
  unclaimed -= rejected ? of_nothing : 0;
  Parse parse =
      rejected ? Parse{{.confidence = of_nothing}, std::move(best)} : Parse{std::move(best)};
  for (const Walk& walk : std::span(result.walks).subspan(1)) {
    if (!rejected || !walk.intent_probabilities.empty()) {
      parse.alternatives.push_back(reading_of(walk));
    }
  }
  return parse;
}

}  // namespace espalier

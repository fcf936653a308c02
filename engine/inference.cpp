#include "engine/inference.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "grammar/enforceable.h"
#include "grammar/walk.h"
#include "ontology/narrow.h"

namespace espalier {
namespace {

template <typename Number>
Number within(const char* name, Number value, Number least, Number most) {
  if (!(value >= least && value <= most)) {
    throw Error(std::format("{} must be from {} to {}, not {}", name, least, most, value));
  }
  return value;
}

Ontology enforceable_part(const Ontology& whole, const std::vector<std::string>& only) {
  check_enforceable(whole);
  return only.empty() ? whole : narrow(whole, only);
}

}  // namespace

Inference::Scope::Scope(const Ontology& own, const Inventory& inventory, Ontology wanted)
    : allowed(std::move(wanted)), choice(inventory, allowed) {
  if (allowed != own) {
    support.emplace(inventory, widen(own, allowed));
  }
}

Inference::Inference(const ModelInfo& info, const Blobs& weights, const ParserOptions& options,
                     const cuda::Accelerator* accelerator, bool constrained)
    : own_(std::make_shared<Ontology>(info.ontology)),
      scope_(std::make_shared<Scope>(
          *own_, Inventory(*own_, info.values),
          enforceable_part(options.ontology ? *options.ontology : *own_, options.only))),
      frame_calibration_(info.frame_calibration),
      intent_calibration_(info.intent_calibration),
      wishes_{options.beam, options.n_best, options.max_steps, options.prune,
              options.min_confidence},
      search_{.stop_penalty = info.stop_penalty} {
  settle();
  searcher_ = make_searcher(info, weights, options, {search_, constrained}, accelerator);
}

Inference Inference::with(const RequestOptions& request) const {
  Inference changed = *this;
  changed.wishes_.beam = request.beam.value_or(wishes_.beam);
  changed.wishes_.n_best = request.n_best.value_or(wishes_.n_best);
  if (request.min_confidence) {
    changed.wishes_.min_confidence = request.min_confidence;
  }
  if (!request.only.empty() || !request.lists.empty()) {
    changed.scope_ = std::make_shared<Scope>(
        *own_, scope_->choice.inventory(),
        enforceable_part(with_lists(scope_->allowed, request.lists, *own_), request.only));
  }
  changed.settle();
  return changed;
}

void Inference::settle() {
  const double by_default = scope_->support ? ParserOptions::narrowed_min_confidence : 0;
  const double prune = within("the share to prune at", wishes_.prune, 0.0, 1.0);
  min_confidence_ =
      within("the least confidence", wishes_.min_confidence.value_or(by_default), 0.0, 1.0);
  search_.n_best = within("n-best", wishes_.n_best, 1, Limits::beam);
  search_.beam = std::max(within("the beam", wishes_.beam, 1, Limits::beam), search_.n_best);
  search_.max_steps = within("the step limit", wishes_.max_steps, 1, Limits::steps);
  search_.margin = search_.n_best == 1 ? -static_cast<float>(std::log(prune)) : -impossible;
}

std::vector<Outcome> Inference::parse(std::span<const std::string> texts) const {
  // A text without a token means nothing, for certain.
  std::vector<Outcome> outcomes(texts.size(), Parse{{.confidence = 1}});
  std::vector<std::pair<Utterance, Outcome*>> waiting;
  for (std::size_t index = 0; index < texts.size(); ++index) {
    try {
      if (Utterance utterance = within_limits(texts[index]); utterance.size() > 0) {
        waiting.emplace_back(std::move(utterance), &outcomes[index]);
      }
    } catch (const InputError& error) {
      outcomes[index] = error;
    }
  }

  std::ranges::stable_sort(waiting, {}, [](const auto& entry) { return entry.first.size(); });
  for (auto next = waiting.begin(); next != waiting.end();) {
    auto entry = next;
    std::vector<const Utterance*> batch;
    while (next != waiting.end() &&
           searcher_->fits(static_cast<int>(batch.size()) + 1, next->first.size(), search_.beam)) {
      batch.push_back(&(next++)->first);
    }
    for (Outcome& outcome : parse_together(batch)) {
      *(entry++)->second = std::move(outcome);
    }
  }
  return outcomes;
}

std::vector<Outcome> Inference::parse_together(std::span<const Utterance* const> batch) const {
  std::vector<SpanTable> chosen(batch.size());
  std::vector<SpanTable> supported(batch.size());
  std::vector<Masks> masks;
  for (std::size_t index = 0; index < batch.size(); ++index) {
    chosen[index] = scope_->choice.rules().match(*batch[index]);
    const Automaton choice = scope_->choice.automaton(chosen[index]);
    masks.push_back({choice, choice});
    if (const std::optional<Grammar>& support = scope_->support) {
      supported[index] = support->rules().match(*batch[index]);
      masks.back().support = support->automaton(supported[index]);
    }
  }
  std::vector<Outcome> outcomes;
  outcomes.reserve(batch.size());
  for (const SearchResult& result : searcher_->search(batch, masks, search_)) {
    if (const std::size_t index = outcomes.size(); result.walks.empty()) {
      outcomes.emplace_back(
          InputError("out_of_memory", "the GPU has too little free memory even for this alone"));
    } else {
      outcomes.emplace_back(read_out(result, *batch[index], chosen[index]));
    }
  }
  return outcomes;
}

Parse Inference::read_out(const SearchResult& result, const Utterance& utterance,
                          const SpanTable& spans) const {
  // At most one reading is right, so together they claim no more than certainty.
  double unclaimed = 1;
  const auto reading_of = [&](const Walk& walk) {
    Reading reading{frame_of(walk.actions, scope_->choice, utterance, spans),
                    std::min(frame_calibration_(walk.probability), unclaimed), walk.truncated};
    unclaimed -= reading.confidence;
    auto probability = walk.intent_probabilities.begin();
    for (Domain& domain : reading.frame.domains) {
      for (Intent& intent : domain.intents) {
        // An intent is right whenever its frame is. Only a stand-in has a probability of 0.
        const double own = *probability++;
        intent.confidence = own == 0 ? 0 : std::max(intent_calibration_(own), reading.confidence);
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

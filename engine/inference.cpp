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

SearchOptions search_options(const ParserOptions& options, float stop_penalty) {
  const int n_best = within("n-best", options.n_best, 1, Limits::beam);
  const double prune = within("the share to prune at", options.prune, 0.0, 1.0);
  return {std::max(within("the beam", options.beam, 1, Limits::beam), n_best), n_best,
          within("the step limit", options.max_steps, 1, Limits::steps), stop_penalty,
          n_best == 1 ? -static_cast<float>(std::log(prune)) : -impossible};
}

Ontology requested(const Ontology& own, const ParserOptions& options) {
  const Ontology& whole = options.ontology ? *options.ontology : own;
  check_enforceable(whole);
  return options.only.empty() ? whole : narrow(whole, options.only);
}

}  // namespace

Inference::Inference(const ModelInfo& info, const Blobs& weights, const ParserOptions& options,
                     const cuda::Accelerator* accelerator, bool constrained)
    : ontology_(requested(info.ontology, options)),
      choice_(Inventory(info.ontology, info.values), ontology_),
      frame_calibration_(info.frame_calibration),
      intent_calibration_(info.intent_calibration) {
  if (ontology_ != info.ontology) {
    support_.emplace(choice_.inventory(), widen(info.ontology, ontology_));
  }
  const double by_default = support_ ? ParserOptions::narrowed_min_confidence : 0;
  min_confidence_ =
      within("the least confidence", options.min_confidence.value_or(by_default), 0.0, 1.0);
  searcher_ = make_searcher(info, weights, options,
                            {search_options(options, info.stop_penalty), constrained}, accelerator);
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
           searcher_->fits(static_cast<int>(batch.size()) + 1, next->first.size())) {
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
    chosen[index] = choice_.rules().match(*batch[index]);
    const Automaton choice = choice_.automaton(chosen[index]);
    masks.push_back({choice, choice});
    if (support_) {
      supported[index] = support_->rules().match(*batch[index]);
      masks.back().support = support_->automaton(supported[index]);
    }
  }
  std::vector<Outcome> outcomes;
  outcomes.reserve(batch.size());
  for (const SearchResult& result : searcher_->search(batch, masks)) {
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
    Reading reading{frame_of(walk.actions, choice_, utterance, spans),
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

#include "engine/inference.h"

#include <torch/utils.h>
#include <algorithm>
#include <format>

#include "decoder/cpu/tuned_scorer.h"
#include "decoder/tensor_scorer.h"
#include "engine/blobs.h"
#include "engine/model.h"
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
  const int n_best = within("n-best", options.n_best, 1, limits::beam);
  return {std::max(within("the beam", options.beam, 1, limits::beam), n_best), n_best,
          within("the step limit", options.max_steps, 1, limits::steps), stop_penalty};
}

Ontology requested(const Ontology& own, const ParserOptions& options) {
  const Ontology& whole = options.ontology ? *options.ontology : own;
  check_enforceable(whole);
  return options.only.empty() ? whole : narrow(whole, options.only);
}

}  // namespace

/// The neural half of parsing: from utterances to a Scorer for them.
class Inference::Scoring {
 public:
  Scoring(const ModelInfo& info, const Blobs& weights, const ParserOptions& options)
      : model_(info, Registry(options.plugins)), backend_(options.backend) {
    restore(weights, state_of(model_));
    model_.eval();
    if (backend_ == Backend::tuned) {
      layers::tune(model_);
    }
    // One utterance shows whether the items depend on it. If not, their part is done for good.
    const torch::InferenceMode no_gradients;
    prepared_ = model_.prepare();
    const Utterance any("a");
    const Memory memory = model_.encode(model_.tokenize(std::array{&any}), prepared_);
    if (memory.items.dim() == 2) {
      fixed_ = model_.network().fixed_vectors(memory.items);
    }
  }

  /// Whether a batch of `count` utterances, padded to `tokens`, is small enough to stay in cache.
  bool fits(int count, int tokens) const {
    return count <= (fixed_ ? 64 : 8) && count * tokens <= 2 * limits::tokens;
  }

  std::vector<SearchResult> search(std::span<const Utterance* const> batch,
                                   std::span<const Masks> masks,
                                   const SearchOptions& options) const {
    const torch::InferenceMode no_gradients;
    const NetworkImpl& network = model_.network();
    const TokenBatch tokens = model_.tokenize(batch);
    const Memory memory = model_.encode(tokens, prepared_);
    const Evidence evidence = network.read(fixed_ ? *fixed_ : network.fixed_vectors(memory.items),
                                           memory.tokens, tokens.lengths, memory.items);
    const auto make_scorer =
        backend_ == Backend::tuned ? cpu::make_tuned_scorer : make_tensor_scorer;
    return espalier::search(masks, *make_scorer(network, evidence), options);
  }

 private:
  Model model_;
  Backend backend_;
  std::any prepared_;
  std::optional<FixedVectors> fixed_;
};

Inference::Inference(const ModelInfo& info, const Blobs& weights, const ParserOptions& options)
    : search_(search_options(options, info.stop_penalty)),
      ontology_(requested(info.ontology, options)),
      choice_(Inventory(info.ontology, info.values), ontology_) {
  if (ontology_ != info.ontology) {
    support_.emplace(choice_.inventory(), widen(info.ontology, ontology_));
  }
  const double by_default = support_ ? ParserOptions::narrowed_min_confidence : 0;
  min_confidence_ =
      within("the least confidence", options.min_confidence.value_or(by_default), 0.0, 1.0);
  scoring_ = std::make_unique<Scoring>(info, weights, options);
}

Inference::~Inference() = default;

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
           scoring_->fits(static_cast<int>(batch.size()) + 1, next->first.size())) {
      batch.push_back(&(next++)->first);
    }
    for (Parse& parse : parse_together(batch)) {
      *(entry++)->second = std::move(parse);
    }
  }
  return outcomes;
}

std::vector<Parse> Inference::parse_together(std::span<const Utterance* const> batch) const {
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
  const std::vector<SearchResult> results = scoring_->search(batch, masks, search_);
  std::vector<Parse> parses;
  parses.reserve(batch.size());
  for (std::size_t index = 0; index < batch.size(); ++index) {
    parses.push_back(read_out(results[index], *batch[index], chosen[index]));
  }
  return parses;
}

Parse Inference::read_out(const SearchResult& result, const Utterance& utterance,
                          const SpanTable& spans) const {
  const auto reading_of = [&](const Walk& walk) {
    Reading reading{frame_of(walk.actions, choice_, utterance, spans), walk.probability,
                    walk.truncated};
    auto probability = walk.intent_probabilities.begin();
    for (Domain& domain : reading.frame.domains) {
      for (Intent& intent : domain.intents) {
        intent.confidence = *probability++;
      }
    }
    return reading;
  };
  Reading best = reading_of(result.walks.front());
  const bool rejected = !best.frame.empty() && best.confidence < min_confidence_;
  Parse parse = rejected ? Parse{{.confidence = result.empty_probability}, std::move(best)}
                         : Parse{std::move(best)};
  for (const Walk& walk : std::span(result.walks).subspan(1)) {
    if (Reading other = reading_of(walk); !(rejected && other.frame.empty())) {
      parse.alternatives.push_back(std::move(other));
    }
  }
  return parse;
}

void set_tensor_threads(int threads) {
  torch::set_num_threads(threads);
}

}  // namespace espalier

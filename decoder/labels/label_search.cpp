#include "decoder/labels/label_search.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <set>
#include <utility>

#include "decoder/labels/draft.h"
#include "kernels/rows.h"

namespace espalier {
namespace {

float log_sigmoid(float logit) {
  return std::min(logit, 0.0F) - std::log1p(std::exp(-std::abs(logit)));
}

/// The utterance labels, with those that name an intent first, since the rest need one.
std::vector<int> in_order_of_decision(const LabelSet& labels) {
  std::vector<int> order(labels.utterances().size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_partition(
      order, [&](int label) { return labels.utterances()[label].intent != IntentId::none; });
  return order;
}

std::span<const float> tags_of(int token, const LabelSet& labels, const LabelScores& scores) {
  return scores.tags.subspan(static_cast<std::size_t>(token) * labels.tag_count(),
                             labels.tag_count());
}

/// Part of a labelling.
struct Partial {
  float score = 0;
  /// A limit ruled out something likelier.
  bool truncated = false;
  /// Shared, since most steps add nothing to it.
  std::shared_ptr<const Draft> draft = std::make_shared<Draft>();
};

/// Best first. Among equals, the one that came first.
using Beam = std::vector<Partial>;

class LabelSearch {
 public:
  LabelSearch(const LabelSet& labels, const LabelScores& scores, const Automaton& choice,
              const SearchOptions& options)
      : labels_(labels), scores_(scores), choice_(choice), options_(options) {}

  SearchResult run() && {
    Beam beam(1);
    for (const int label : in_order_of_decision(labels_)) {
      const float logit = scores_.utterance[label];
      pass_over(beam, log_sigmoid(-logit));
      extend(beam, {labels_.utterances()[label], {}, log_sigmoid(logit)});
      beam = settle();
    }
    std::vector<Beam> before = {std::move(beam)};
    for (int token = 0; token < choice_.spans.tokens; ++token) {
      pass_over(before.back(), tags_of(token, labels_, scores_)[outside_tag]);
      end_spans_at(token, before);
      before.push_back(settle());
    }
    return {walks_of(std::move(before.back())), std::exp(static_cast<double>(nothing_))};
  }

 private:
  /// Starts the next beam with all that take no label here.
  void pass_over(const Beam& beam, float log_prob) {
    next_ = beam;
    for (Partial& partial : next_) {
      partial.score += log_prob;
    }
    nothing_ += log_prob;
    blocked_ = impossible;
  }

  /// The score that it takes to enter the next beam.
  float floor() const {
    return std::ssize(next_) < options_.beam ? impossible : next_.back().score;
  }

  /// Offers the next beam each of `beam` with `addition`.
  void extend(const Beam& beam, const Draft::Addition& addition) {
    for (const Partial& partial : beam) {
      const float score = partial.score + addition.log_prob;
      if (score <= floor()) {
        break;
      }
      const auto place = partial.draft->place_for(addition, choice_, labels_);
      if (!place) {
        continue;
      }
      if (partial.draft->fits(addition, *place, options_.max_steps)) {
        auto longer = std::make_shared<Draft>(*partial.draft);
        longer->add(addition, *place);
        admit({score, partial.truncated, std::move(longer)});
      } else {
        blocked_ = std::max(blocked_, score);
      }
    }
  }

  void admit(Partial partial) {
    const auto place =
        std::ranges::upper_bound(next_, partial.score, std::greater{}, &Partial::score);
    next_.insert(place, std::move(partial));
    if (std::ssize(next_) > options_.beam) {
      next_.pop_back();
    }
  }

  /// `before[i]` is the beam of labellings that stop short of token i.
  void end_spans_at(int last, const std::vector<Beam>& before) {
    // For each label, its I tags on the tokens after `first`.
    std::vector<float> insides(labels_.spans().size());
    for (int first = last; first >= 0; --first) {
      const std::span<const float> tags = tags_of(first, labels_, scores_);
      float best_inside = impossible;
      for (int label = 0; float& inside : insides) {
        const float log_prob = tags[begin_tag(label)] + inside;
        if (before[first].front().score + log_prob > floor()) {
          extend(before[first], {labels_.spans()[label], {first, last}, log_prob});
        }
        inside += tags[inside_tag(label++)];
        best_inside = std::max(best_inside, inside);
      }
      if (best_inside <= floor()) {
        break;  // No score is positive, so a longer span can only do worse.
      }
    }
  }

  /// Closes the next beam.
  Beam settle() {
    for (Partial& partial : next_) {
      partial.truncated |= partial.score < blocked_;
    }
    return std::exchange(next_, {});
  }

  std::vector<Walk> walks_of(Beam beam) const {
    std::ranges::stable_sort(beam, std::greater{}, [&](const Partial& partial) {
      return partial.score + (partial.draft->empty() ? options_.stop_penalty : 0);
    });
    std::vector<Walk> walks;
    std::set<std::uint64_t> frames;
    for (auto partial = beam.begin(); partial != beam.end() && std::ssize(walks) < options_.n_best;
         ++partial) {
      Walk walk = partial->draft->walk(choice_.grammar.actions);
      walk.probability = std::exp(static_cast<double>(partial->score));
      walk.truncated = partial->truncated;
      State state;
      for (const Action action : walk.actions) {
        state = choice_.advance(state, action);
      }
      if (frames.insert(state.hash).second) {
        walks.push_back(std::move(walk));
      }
    }
    return walks;
  }

  const LabelSet& labels_;
  const LabelScores& scores_;
  const Automaton& choice_;
  const SearchOptions& options_;
  /// The log-probability that no label holds.
  float nothing_ = 0;
  Beam next_;
  /// The best score that a limit kept from the next beam.
  float blocked_ = impossible;
};

}  // namespace

SearchResult search_labels(const LabelSet& labels, const LabelScores& scores,
                           const Automaton& choice, const SearchOptions& options) {
  return options.constrained ? LabelSearch(labels, scores, choice, options).run()
                             : SearchResult{{first_choices(labels, scores, choice)}};
}

std::vector<SearchResult> search_logits(const LabelSet& labels, const native::Labelling& logits,
                                        std::span<const Masks> masks,
                                        const SearchOptions& options) {
  for (int token = 0; token < logits.tags.rows; ++token) {
    const std::span<float> tags = logits.tags[token];
    const float total = cpu::log_sum_exp(tags);
    // The search counts on no score being positive, which rounding could make one.
    std::ranges::transform(tags, tags.begin(),
                           [total](float logit) { return std::min(logit - total, 0.0F); });
  }
  std::vector<SearchResult> results;
  for (int first_token = 0; const auto& [support, choice] : masks) {
    const auto size = static_cast<std::size_t>(choice.spans.tokens) * labels.tag_count();
    const LabelScores scores{{logits.tags[first_token].data(), size},
                             logits.utterance[static_cast<int>(results.size())]};
    results.push_back(search_labels(labels, scores, choice, options));
    first_token += choice.spans.tokens;
  }
  return results;
}

Walk first_choices(const LabelSet& labels, const LabelScores& scores, const Automaton& automaton) {
  Draft draft;
  bool malformed = false;
  const auto take = [&](const Draft::Addition& addition) {
    if (draft.empty() && addition.meaning.intent == IntentId::none) {
      draft.add_placeholder();
      malformed = true;
    }
    draft.add(addition,
              draft.place_for(addition, automaton, labels).value_or(draft.any_place_for(addition)));
  };
  for (const int label : in_order_of_decision(labels)) {
    if (scores.utterance[label] > 0) {
      take({labels.utterances()[label]});
    }
  }

  const int tokens = automaton.spans.tokens;
  const auto tag_at = [&](int token) {
    const std::span<const float> tags = tags_of(token, labels, scores);
    return static_cast<int>(std::ranges::max_element(tags) - tags.begin());
  };
  for (int token = 0; token < tokens; ++token) {
    if (const int tag = tag_at(token); tag != outside_tag) {
      const int label = label_of(tag);
      const int first = token;
      while (token + 1 < tokens && tag_at(token + 1) == inside_tag(label)) {
        ++token;
      }
      take({labels.spans()[label], {first, token}});
      malformed |= tag != begin_tag(label);
    }
  }
  Walk walk = draft.walk(automaton.grammar.actions);
  walk.malformed = malformed;
  return walk;
}

}  // namespace espalier

#include "decoder/beam.h"

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <ranges>
#include <utility>

#include "espalier/error.h"

namespace espalier {
namespace {

/// Shares out the probabilities of a walk's actions among its intents and slots.
class Credit {
 public:
  /// `closing` is that of the link before.
  void add(ActionKind kind, double probability, double closing) {
    const bool ends_request =
        kind == ActionKind::stop || (kind == ActionKind::intent && !is_opened_);
    if (ends_request) {
      // An INTENT or a STOP says both that the intent before has ended, and what comes next.
      closing = std::max(closing, probability);
      charge_open_intents(closing);
      open_.clear();
      slot_ = closing > 0 ? probability / closing : 0;
    } else {
      charge_open_intents(probability);
      slot_ = probability * (kind == ActionKind::slot ? intents_[open_.back()].chosen : slot_);
    }
    is_opened_ = kind == ActionKind::open;
    if (kind == ActionKind::intent) {
      open_.push_back(intents_.size());
      intents_.push_back({slot_, slot_});
    } else if (kind == ActionKind::end || kind == ActionKind::value) {
      slots_.emplace_back(open_.back(), slot_);
    } else if (kind == ActionKind::close) {
      open_.pop_back();
    }
  }

  void write_to(Walk& walk) {
    std::ranges::transform(intents_, std::back_inserter(walk.intent_probabilities), &Share::whole);
    for (std::size_t intent = 0; intent < intents_.size(); ++intent) {
      for (const auto& [owner, probability] : slots_) {
        if (owner == intent) {
          walk.slot_probabilities.push_back(probability);
        }
      }
    }
  }

 private:
  struct Share {
    /// That the intent is there, and that all below it is right too.
    double chosen;
    double whole;
  };

  template <typename Item>
  using Few = boost::container::small_vector<Item, 16>;

  void charge_open_intents(double probability) {
    for (const std::size_t intent : open_) {
      intents_[intent].whole *= probability;
    }
  }

  Few<Share> intents_;
  /// Places in `intents_`, outermost first.
  Few<std::size_t> open_;
  /// Each with the place of its intent.
  Few<std::pair<std::size_t, double>> slots_;
  /// Of the latest slot so far, with its intent's being there.
  double slot_ = 1;
  bool is_opened_ = false;
};

Walk trace_one(const Candidate& last, std::span<const Link> trail, const ActionSpace& actions) {
  boost::container::small_vector<const Link*, 64> links;
  for (const Link* link = &last.link; link->parent >= 0; link = &trail[link->parent]) {
    links.push_back(link);
  }
  Walk walk{.probability = 1, .truncated = last.truncated};
  walk.actions.reserve(links.size());
  Credit credit;
  for (const Link* link : std::views::reverse(links)) {
    const double probability = std::exp(static_cast<double>(link->log_prob));
    walk.actions.push_back(link->action);
    walk.probability *= probability;
    credit.add(actions.kind(link->action), probability, trail[link->parent].closing);
  }
  credit.write_to(walk);
  return walk;
}

}  // namespace

std::vector<Walk> trace(std::span<const Finished> n_best, std::span<const Link> trail,
                        const ActionSpace& actions) {
  std::vector<Walk> walks;
  for (const Finished& entry : n_best) {
    if (entry.walk.score > impossible) {
      walks.push_back(trace_one(entry.walk, trail, actions));
    }
  }
  if (walks.empty()) {
    throw ModelError("the decoder's scores are not finite numbers");
  }
  return walks;
}

}  // namespace espalier

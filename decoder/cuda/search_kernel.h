#pragma once

#include "decoder/cuda/search_arguments.h"
#include "layers/cuda/block.h"

namespace espalier::cuda {

/// One utterance's whole beam search, by one block. All its threads call `Model::score` together,
/// with the block and a Question, and the answer must be there for all of them when it returns.
template <typename Block, typename Model>
class BlockSearch {
 public:
  ESPALIER_DEVICE BlockSearch(Block& block, const SearchArguments& arguments, const Model& model)
      : block_(block), in_(arguments), model_(model), shared_(block.template shared<Shared>()) {}

  ESPALIER_DEVICE void run() {
    share_out(block_, in_.options.n_best, [&](int at) {
      n_best_list().places[at] = {};
      if (at == 0) {
        hypothesis(0) = {};
      }
    });
    while (live_ > 0 && first_link_ + live_ <= in_.room) {
      step();
      first_link_ += live_;
      live_ = shared_.survivors;
    }
    if (block_.thread() == 0) {
      in_.endings[block_.index()].out_of_room = live_ > 0;
    }
  }

 private:
  static constexpr int warp_count = block_size / warp_size;
  static_assert(Limits::beam <= block_size, "each hypothesis takes a thread");

  struct Shared {
    /// Where each hypothesis's branches behind each gate begin, and then where they all end.
    std::int32_t bounds[Limits::beam][gate_count + 1];
    float gates[Limits::beam][gate_count];
    /// Each hypothesis's STOP, which is ranked by a rule of its own.
    Candidate stops[Limits::beam];
    /// Each warp's best. Rounds take the two rows in turn, which saves each a barrier.
    Candidate leaders[2][warp_count];
    Candidate chosen[Limits::beam];
    std::int32_t survivors;
  };

  /// The probability of what a limit rules out, and of going on with a SLOT.
  struct Shares {
    float blocked = 0;
    float slots = 0;
  };

  ESPALIER_DEVICE int lane() const { return block_.thread() % warp_size; }
  ESPALIER_DEVICE int warp() const { return block_.thread() / warp_size; }
  ESPALIER_DEVICE const Masks& masks() const { return in_.masks[block_.index()]; }
  ESPALIER_DEVICE Link* trail() const {
    return in_.trails + (std::int64_t{block_.index()} * in_.room);
  }

  /// Among the B K.
  ESPALIER_DEVICE std::int64_t row_of(int place) const {
    return (std::int64_t{block_.index()} * in_.options.beam) + place;
  }
  ESPALIER_DEVICE Hypothesis& hypothesis(int place) const { return in_.beams[row_of(place)]; }
  ESPALIER_DEVICE Branch* branches_of(int place) const {
    return in_.branches + (row_of(place) * in_.actions);
  }

  ESPALIER_DEVICE NBestList n_best_list() const {
    return {in_.finished + (block_.index() * in_.options.n_best), in_.options.n_best};
  }

  ESPALIER_DEVICE void step() const {
    share_out(block_, live_, [&](int place) { mask(place); });
    for (int place = 0; place < live_; ++place) {
      const auto& [prefix, state] = hypothesis(place);
      model_.score(block_, {.step_input = step_input_of(masks().support, state, prefix.link.action),
                            .steps = state.steps,
                            .link = first_link_ + place,
                            .parent = prefix.link.parent,
                            .trail = trail(),
                            .branches = branches_of(place),
                            .branch_count = shared_.bounds[place][gate_count],
                            .gates = shared_.gates[place]});
    }
    for (int place = warp(); place < live_; place += warp_count) {
      normalise(place);
    }
    block_.sync();
    const int chosen = choose();
    share_out(block_, 1, [&](int /*only*/) { retire(chosen); });
    advance();
  }

  /// One thread lists a hypothesis's branches.
  ESPALIER_DEVICE void mask(int place) const {
    const Masks both = masks();
    const State& state = hypothesis(place).state;
    Branch* const branches = branches_of(place);
    std::int32_t* const bounds = shared_.bounds[place];

    int count = 0;
    int gate = 0;
    both.support.legal(state, [&](Action action) {
      for (; gate <= number(both.support.grammar.actions.gate(action)); ++gate) {
        bounds[gate] = count;
      }
      branches[count++] = {action, Branch::Fate::unwanted,
                           in_.bonuses[both.support.clue(state, action)]};
    });
    for (; gate <= gate_count; ++gate) {
      bounds[gate] = count;
    }

    Branch* branch = branches;
    both.choice.legal(state, [&](Action action) {
      while (branch->action != action) {
        ++branch;
      }
      const bool fits = both.choice.fits(state, action, in_.options.max_steps);
      branch->fate = fits ? Branch::Fate::open : Branch::Fate::blocked;
    });
  }

  /// One warp gives a hypothesis's branches their log-probabilities, as NetworkImpl::log_probs
  /// does.
  ESPALIER_DEVICE void normalise(int place) const {
    const std::int32_t* const bounds = shared_.bounds[place];
    const float* const gates = shared_.gates[place];
    Branch* const branches = branches_of(place);
    const ActionSpace actions = masks().choice.grammar.actions;

    const auto is_open = [&](int gate) { return bounds[gate] < bounds[gate + 1]; };
    const float all_gates = log_sum_exp(
        0, gate_count, [&](int gate) { return is_open(gate) ? gates[gate] : float{impossible}; });
    Shares shares;
    for (int gate = 0; gate < gate_count; ++gate) {
      if (!is_open(gate)) {
        continue;
      }
      const auto logit = [&](int at) { return branches[at].logit; };
      const float all_actions = log_sum_exp(bounds[gate], bounds[gate + 1], logit);
      for (int at = bounds[gate] + lane(); at < bounds[gate + 1]; at += warp_size) {
        Branch& branch = branches[at];
        branch.log_prob = (logit(at) - all_actions) + (gates[gate] - all_gates);
        const float probability = std::exp(branch.log_prob);
        shares.blocked += branch.fate == Branch::Fate::blocked ? probability : 0;
        shares.slots += actions.kind(branch.action) == ActionKind::slot ? probability : 0;
      }
    }
    shares = across_warp(block_, shares, [](Shares a, Shares b) {
      return Shares{a.blocked + b.blocked, a.slots + b.slots};
    });
    if (lane() == 0) {
      conclude(place, branches[0], shares);
    }
  }

  /// Of `term(first)` to `term(past - 1)`, by the whole warp.
  template <typename Term>
  ESPALIER_DEVICE float log_sum_exp(int first, int past, const Term& term) const {
    float peak = impossible;
    for (int at = first + lane(); at < past; at += warp_size) {
      peak = std::fmax(peak, term(at));
    }
    peak = across_warp(block_, peak, [](float a, float b) { return std::fmax(a, b); });
    const auto power = [&](int at) { return std::exp(term(at) - peak); };
    return peak + std::log(warp_sum(block_, first, past, power));
  }

  /// Leaves a hypothesis's link in the trail, and ranks its first branch if that is STOP.
  ESPALIER_DEVICE void conclude(int place, const Branch& first, Shares shares) const {
    const Hypothesis& own = hypothesis(place);
    Link link = own.prefix.link;
    link.closing -= shares.slots;
    trail()[first_link_ + place] = link;
    if (first.action == Action::stop) {
      const Link stop{first_link_ + place, Action::stop, first.log_prob};
      shared_.stops[place] = stopping(own, stop, shares.blocked, in_.options);
    }
    if (own.state.steps == 0) {
      in_.endings[block_.index()].empty_probability = std::exp(first.log_prob);
    }
  }

  /// The best of this thread's share of all branches, among those that `ceiling` beats.
  ESPALIER_DEVICE Candidate best_below(const Candidate& ceiling) const {
    Candidate best;
    for (int place = 0; place < live_; ++place) {
      const Branch* const branches = branches_of(place);
      for (int at = block_.thread(); at < shared_.bounds[place][gate_count]; at += block_size) {
        const Branch branch = branches[at];
        Candidate candidate{hypothesis(place).prefix.score + branch.log_prob,
                            {first_link_ + place, branch.action, branch.log_prob}};
        if (branch.action == Action::stop) {
          candidate = shared_.stops[place];
        }
        if (branch.fate == Branch::Fate::open && ceiling.beats(candidate) &&
            candidate.beats(best)) {
          best = candidate;
        }
      }
    }
    return best;
  }

  /// The block finds the best candidates, one in each round, and returns how many there are.
  ESPALIER_DEVICE int choose() const {
    const auto better = [](const Candidate& a, const Candidate& b) { return b.beats(a) ? b : a; };
    const float floor = n_best_list().floor();
    Candidate own = best_below({.score = -impossible});
    for (int round = 0; round < in_.options.beam; ++round) {
      Candidate* const leaders = shared_.leaders[round % 2];
      Candidate winner = across_warp(block_, own, better);
      if (lane() == 0) {
        leaders[warp()] = winner;
      }
      block_.sync();
      for (int other = 0; other < warp_count; ++other) {
        winner = better(winner, leaders[other]);
      }
      if (winner.score <= floor) {
        return round;
      }
      if (block_.thread() == 0) {
        shared_.chosen[round] = winner;
      }
      // Only the thread that had the winner needs to look again.
      if (!winner.beats(own) && round + 1 < in_.options.beam) {
        own = best_below(winner);
      }
    }
    return in_.options.beam;
  }

  /// One thread moves the chosen that have stopped to the n-best list, and closes up the rest.
  ESPALIER_DEVICE void retire(int chosen) const {
    const NBestList finished = n_best_list();
    const float least = pruning_floor(&shared_.chosen[0], chosen, in_.options);
    int survivors = 0;
    for (int at = 0; at < chosen && shared_.chosen[at].score > finished.floor(); ++at) {
      const Candidate candidate = shared_.chosen[at];
      if (candidate.link.action == Action::stop) {
        finished.add({candidate, hypothesis(candidate.link.parent - first_link_).state.hash});
      } else if (candidate.score >= least) {
        shared_.chosen[survivors++] = candidate;
      }
    }
    shared_.survivors = survivors;
  }

  /// Each survivor takes a thread, and its place in the beam once all have read their parents.
  ESPALIER_DEVICE void advance() const {
    const int place = block_.thread();
    const bool survives = place < shared_.survivors;
    const Candidate prefix = survives ? shared_.chosen[place] : Candidate{};
    const int parent = survives ? prefix.link.parent - first_link_ : 0;
    const State before = hypothesis(parent).state;
    block_.sync();
    if (survives) {
      hypothesis(place) = {prefix, masks().choice.advance(before, prefix.link.action)};
    }
    block_.sync();
  }

  Block& block_;
  const SearchArguments& in_;
  const Model& model_;
  Shared& shared_;
  /// How many of the beam's places are in use, and where in the trail the first leaves its link.
  int live_ = 1;
  int first_link_ = 0;
};

/// The search of a batch, with a block for each utterance. One that has finished frees its block
/// for another, and the host is not needed between steps.
template <typename Model>
struct SearchKernel {
  SearchArguments arguments;
  Model model;

  int blocks() const { return arguments.utterances; }

  template <typename Block>
  ESPALIER_DEVICE void run(Block& block) const {
    BlockSearch(block, arguments, model).run();
  }
};

}  // namespace espalier::cuda

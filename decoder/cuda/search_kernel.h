#pragma once

#include "decoder/cuda/search_arguments.h"

namespace espalier::cuda {

/// The whole beam search of a group of utterances, in step, by one block. A thread serves a
/// hypothesis or an utterance as the CPU would. All threads call `Model::score` together, with the
/// block and Questions, and the answers must be there for all of them when it returns.
template <typename Block, typename Model>
class BlockSearch {
 public:
  ESPALIER_DEVICE BlockSearch(Block& block, const SearchArguments& arguments, const Model& model)
      : block_(block),
        in_(arguments),
        model_(model),
        shared_(block.template shared<Shared>()),
        group_(arguments.groups[block.index()]) {}

  ESPALIER_DEVICE void run() {
    share_out(block_, group_.count, [&](int member) { begin(member); });
    for (int rows = count_rows(); rows > 0; rows = count_rows()) {
      for (int first = 0; first < rows; first += in_.tile) {
        const Segment tile{first, clamped(rows - first, 0, in_.tile)};
        share_out(block_, tile.count, [&](int at) { ask(first + at, at); });
        model_.score(block_, {&shared_.questions[0], tile.count, steps_, first_tile_row()});
        share_out(block_, tile.count, [&](int at) { normalise(shared_.questions[at]); });
        share_out(block_, group_.count, [&](int member) { propose(member, tile); });
      }
      share_out(block_, group_.count, [&](int member) { advance(member); });
      ++steps_;
    }
  }

 private:
  /// One utterance's.
  struct Beam {
    Shortlist best;
    /// Its hypotheses, among those of the group.
    Segment rows;
    /// Where in its trail the first of them leaves its link.
    int first_link;
  };

  struct Shared {
    Beam beams[largest_group];
    Question questions[tile_rows];
    int rows;
  };

  ESPALIER_DEVICE std::int64_t utterance(int member) const { return group_.first + member; }
  ESPALIER_DEVICE int first_tile_row() const { return block_.index() * in_.tile; }

  ESPALIER_DEVICE Hypothesis* hypotheses(int member, int steps) const {
    return in_.beams + (((2 * utterance(member)) + (steps % 2)) * in_.options.beam);
  }

  ESPALIER_DEVICE NBestList n_best_list(int member) const {
    return {in_.finished + (utterance(member) * in_.options.n_best), in_.options.n_best};
  }

  ESPALIER_DEVICE void begin(int member) const {
    const int width = in_.options.beam;
    shared_.beams[member] = {{in_.candidates + (utterance(member) * width), width}, {0, 1}, 0};
    hypotheses(member, 0)[0] = {};
    in_.endings[utterance(member)] = {};
    for (int at = 0; at < in_.options.n_best; ++at) {
      n_best_list(member).places[at] = {};
    }
  }

  /// Numbers the group's hypotheses, and returns how many there are.
  ESPALIER_DEVICE int count_rows() const {
    share_out(block_, 1, [&](int /*only*/) {
      int rows = 0;
      for (int member = 0; member < group_.count; ++member) {
        shared_.beams[member].rows.first = rows;
        rows += shared_.beams[member].rows.count;
      }
      shared_.rows = rows;
    });
    return shared_.rows;
  }

  /// Leaves the link of the hypothesis `row`, and makes it the question `at`.
  ESPALIER_DEVICE void ask(int row, int at) const {
    int member = 0;
    while (row >= shared_.beams[member].rows.first + shared_.beams[member].rows.count) {
      ++member;
    }
    const int place = row - shared_.beams[member].rows.first;
    const auto& [prefix, state] = hypotheses(member, steps_)[place];
    const Masks& masks = in_.masks[utterance(member)];
    Question& question = shared_.questions[at];
    question.utterance = group_.first + member;
    question.step_input = step_input_of(masks.support, state, prefix.link.action);
    question.link = shared_.beams[member].first_link + place;
    question.trail = in_.trails + (utterance(member) * in_.room);
    question.trail[question.link] = prefix.link;
    question.branches = in_.branches + (std::int64_t{first_tile_row() + at} * in_.actions);
    list_branches(masks, state, question);
  }

  ESPALIER_DEVICE void list_branches(const Masks& masks, const State& state,
                                     Question& question) const {
    int count = 0;
    int gate = 0;
    masks.support.scored(state, [&](Action action) {
      for (; gate <= number(masks.support.grammar.actions.gate(action)); ++gate) {
        question.bounds[gate] = count;
      }
      question.branches[count++] = {action, Branch::Fate::unwanted,
                                    in_.bonuses[masks.support.clue(state, action)]};
    });
    for (; gate <= gate_count; ++gate) {
      question.bounds[gate] = count;
    }

    Branch* branch = question.branches;
    masks.choice.legal(state, [&](Action action) {
      while (branch->action != action) {
        ++branch;
      }
      const bool fits = masks.choice.fits(state, action, in_.options.max_steps);
      branch->fate = fits ? Branch::Fate::open : Branch::Fate::blocked;
    });
  }

  /// Of `term(first)` to `term(past - 1)`.
  template <typename Term>
  ESPALIER_DEVICE static float log_sum_exp(int first, int past, const Term& term) {
    float peak = impossible;
    for (int at = first; at < past; ++at) {
      peak = std::fmax(peak, term(at));
    }
    float total = 0;
    for (int at = first; at < past; ++at) {
      total += std::exp(term(at) - peak);
    }
    return peak + std::log(total);
  }

  /// Turns logits into log-probabilities, as NetworkImpl::log_probs does.
  ESPALIER_DEVICE void normalise(const Question& question) const {
    const ActionSpace actions = in_.masks[question.utterance].choice.grammar.actions;
    const std::int32_t* const bounds = &question.bounds[0];
    const float all_gates = log_sum_exp(0, gate_count, [&](int gate) {
      return bounds[gate] < bounds[gate + 1] ? question.gates[gate] : float{impossible};
    });
    float slots = 0;
    for (int gate = 0; gate < gate_count; ++gate) {
      const float all_actions = log_sum_exp(bounds[gate], bounds[gate + 1],
                                            [&](int at) { return question.branches[at].score; });
      for (int at = bounds[gate]; at < bounds[gate + 1]; ++at) {
        Branch& branch = question.branches[at];
        branch.score = (branch.score - all_actions) + (question.gates[gate] - all_gates);
        if (actions.adds_to_intent(branch.action)) {
          slots += std::exp(branch.score);
        }
      }
    }
    question.trail[question.link].closing -= slots;
  }

  /// Offers the branches of each of an utterance's hypotheses that is in `tile`.
  ESPALIER_DEVICE void propose(int member, Segment tile) const {
    const Segment rows = shared_.beams[member].rows;
    for (int place = 0; place < rows.count; ++place) {
      if (const int at = rows.first + place - tile.first; at >= 0 && at < tile.count) {
        offer_branches(member, hypotheses(member, steps_)[place], shared_.questions[at]);
      }
    }
  }

  ESPALIER_DEVICE void offer_branches(int member, const Hypothesis& hypothesis,
                                      const Question& question) const {
    Shortlist& best = shared_.beams[member].best;
    const NBestList finished = n_best_list(member);
    float least = best.least(finished);
    const ActionSpace actions = in_.masks[question.utterance].choice.grammar.actions;
    float blocked = 0;
    Link end;
    for (int at = 0; at < question.branch_count(); ++at) {
      const auto [action, fate, log_prob] = question.branches[at];
      const float score = hypothesis.prefix.score + log_prob;
      if (fate == Branch::Fate::blocked) {
        blocked += std::exp(log_prob);
      } else if (fate == Branch::Fate::open && actions.is_ending(action)) {
        end = {question.link, action, log_prob};
      } else if (fate == Branch::Fate::open && score >= least) {
        best.offer({score, {question.link, action, log_prob}, hypothesis.prefix.truncated});
        least = best.least(finished);
      }
    }
    if (end.parent >= 0) {
      if (steps_ == 0) {
        in_.endings[utterance(member)].empty_probability = std::exp(end.log_prob);
      }
      if (const Candidate ending = ending_with(hypothesis, end, blocked, in_.options);
          ending.score >= least) {
        best.offer(ending);
      }
    }
  }

  ESPALIER_DEVICE void advance(int member) const {
    Beam& beam = shared_.beams[member];
    int live = 0;
    beam.best.settle(
        n_best_list(member), in_.masks[utterance(member)].choice, in_.options.margin,
        [&](int link) -> const State& {
          return hypotheses(member, steps_)[link - beam.first_link].state;
        },
        [&](const Hypothesis& next) { hypotheses(member, steps_ + 1)[live++] = next; });
    beam.first_link += beam.rows.count;
    if (beam.first_link + live > in_.room) {
      in_.endings[utterance(member)].out_of_room = true;
      live = 0;
    }
    beam.rows.count = live;
  }

  Block& block_;
  const SearchArguments& in_;
  const Model& model_;
  Shared& shared_;
  Segment group_;
  int steps_ = 0;
};

/// The search of a batch. The host is not needed between steps.
template <typename Model>
struct SearchKernel {
  SearchArguments arguments;
  Model model;

  int blocks() const { return arguments.groups.blocks(); }

  template <typename Block>
  ESPALIER_DEVICE void run(Block& block) const {
    BlockSearch(block, arguments, model).run();
  }
};

}  // namespace espalier::cuda

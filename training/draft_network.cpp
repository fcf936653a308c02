#include "training/draft_network.h"

#include <torch/utils.h>
#include <algorithm>

namespace espalier {
namespace {

using Numbers = std::vector<std::int64_t>;

/// Every choice that the drafter makes for a batch, given the right ones before it.
struct DraftTargets {
  /// Each request's tokens in turn, and how many it has.
  Numbers tokens, lengths;
  /// For each choice of the next intent.
  Numbers requests, places, previous, next;
  /// For each choice of a tag: the choice of its intent, its place in `tokens`, and the right tag.
  Numbers tag_steps, tag_tokens, tags;
  /// For each of those, `widest` of its tags' rows and clues.
  Numbers tag_rows, clues;
  std::int64_t widest = 1;
  /// For each value that an intent could imply.
  Numbers value_steps, slot_rows, value_rows, implied;

  DraftTargets(std::span<const GoldDraft> all, const DraftLayout& layout) {
    for (const auto& [first, automaton, clauses] : all) {
      for (const Clause& clause : clauses) {
        widest = std::max<std::int64_t>(widest, DraftChoices(automaton, clause.intent).tag_count());
      }
    }
    for (const GoldDraft& request : all) {
      add(request, layout);
    }
  }

 private:
  void add(const GoldDraft& request, const DraftLayout& layout) {
    std::vector<std::pair<DraftChoices, std::vector<int>>> drafted;
    for (const Clause& clause : request.clauses) {
      DraftChoices choices(request.automaton, clause.intent);
      std::optional<std::vector<int>> own = tags_of(choices, clause);
      if (!own || drafted.size() == most_drafted_intents) {
        drafted.clear();
        break;
      }
      drafted.emplace_back(choices, std::move(*own));
    }
    // It must leave to the search what would be read as another tree.
    if (std::vector<Clause> read(request.clauses.begin(), request.clauses.end());
        !drafted.empty() &&
        !(nest(read, request.automaton) && std::ranges::equal(read, request.clauses))) {
      drafted.clear();
    }
    for (std::size_t place = 0; place <= drafted.size(); ++place) {
      const bool is_intent = place < drafted.size();
      if (is_intent) {
        add_tags(drafted[place].first, drafted[place].second);
        add_values(drafted[place].first, request.clauses[place], layout);
      }
      requests.push_back(std::ssize(lengths));
      places.push_back(static_cast<std::int64_t>(place));
      previous.push_back(place == 0 ? DraftLayout::no_intent : next.back());
      next.push_back(is_intent ? DraftLayout::row_of(request.clauses[place].intent)
                               : DraftLayout::no_intent);
    }
    lengths.push_back(request.automaton.spans.tokens);
    for (int token = 0; token < lengths.back(); ++token) {
      tokens.push_back(request.first + token);
    }
  }

  void add_tags(const DraftChoices& choices, std::span<const int> right) {
    for (int token = 0; token < std::ssize(right); ++token) {
      tag_steps.push_back(std::ssize(next));
      tag_tokens.push_back(std::ssize(tokens) + token);
      tags.push_back(right[token]);
      for (int tag = 0; tag < choices.tag_count(); ++tag) {
        tag_rows.push_back(choices.row_of(tag));
        clues.push_back(number(choices.clue(token, tag)));
      }
      tag_rows.resize(tags.size() * widest);
      clues.resize(tags.size() * widest, number(DraftChoices::barred));
    }
  }

  void add_values(const DraftChoices& choices, const Clause& clause, const DraftLayout& layout) {
    choices.for_each_implied([&](SlotId slot, ValueId value) {
      value_steps.push_back(std::ssize(next));
      slot_rows.push_back(DraftLayout::row_of(slot));
      value_rows.push_back(layout.row_of(value));
      implied.push_back(std::ranges::count(clause.fillings, Filling{true, {}, slot, value}));
    });
  }
};

}  // namespace

DraftNetworkImpl::DraftNetworkImpl(const Inventory& inventory, int width)
    : layout_{inventory.actions()},
      request_(register_module("request", layers::Linear(width, width))),
      token_(register_module("token", layers::Linear(width, width))),
      places_(register_module("places", torch::nn::Embedding(most_drafted_intents + 1, width))),
      previous_(register_module("previous", torch::nn::Embedding(layout_.intent_rows(), width))),
      intents_(register_module("intents", torch::nn::Embedding(layout_.intent_rows(), width))),
      next_(register_module("next", layers::Linear(width, layout_.intent_rows()))),
      tags_(register_module("tags", layers::Linear(width, layout_.tag_rows()))),
      implied_(register_module("implied", layers::Linear(width, layout_.implied_rows()))),
      clue_bonuses_(register_module("clue_bonuses", torch::nn::Embedding(clue_count, 1))) {
  for (const torch::nn::Embedding& table : {places_, previous_, intents_, clue_bonuses_}) {
    torch::nn::init::normal_(table->weight, 0, 0.1);
  }
}

torch::Tensor DraftNetworkImpl::summed_loss(const torch::Tensor& states,
                                            std::span<const GoldDraft> requests) {
  const DraftTargets gold(requests, layout_);
  const auto on_device = [&](const Numbers& numbers) {
    return layers::send(numbers, states.device());
  };
  const auto cross_entropy = [&](const torch::Tensor& logits, const Numbers& right) {
    return torch::cross_entropy_loss(logits, on_device(right), {}, at::Reduction::Sum);
  };
  const torch::Tensor tokens =
      torch::dropout(states.index_select(0, on_device(gold.tokens)), 0.1, /*train=*/true);
  const torch::Tensor pooled =
      torch::segment_reduce(tokens, "max", on_device(gold.lengths), {}, {}, 0, /*unsafe=*/true);
  const torch::Tensor contexts = request_(pooled).index_select(0, on_device(gold.requests)) +
                                 places_(on_device(gold.places)) +
                                 previous_(on_device(gold.previous));
  torch::Tensor loss = cross_entropy(next_(contexts.relu()), gold.next);
  if (gold.tags.empty()) {
    return loss;
  }

  const torch::Tensor of_intents = contexts + intents_(on_device(gold.next));
  const torch::Tensor hidden = token_(tokens).index_select(0, on_device(gold.tag_tokens)) +
                               of_intents.index_select(0, on_device(gold.tag_steps));
  const torch::Tensor bonuses =
      torch::constant_pad_nd(clue_bonuses_->weight.flatten(), {0, 1}, -1e4);
  const torch::Tensor logits =
      tags_(hidden.relu()).gather(1, on_device(gold.tag_rows).view({-1, gold.widest})) +
      bonuses.gather(0, on_device(gold.clues)).view({-1, gold.widest});
  loss = loss + cross_entropy(logits, gold.tags);
  if (gold.implied.empty()) {
    return loss;
  }

  const torch::Tensor parts = implied_(of_intents.relu());
  const torch::Tensor steps = on_device(gold.value_steps);
  const torch::Tensor log_odds = parts.index({steps, on_device(gold.slot_rows)}) +
                                 parts.index({steps, on_device(gold.value_rows)});
  return loss + torch::binary_cross_entropy_with_logits(log_odds,
                                                        on_device(gold.implied).to(torch::kFloat),
                                                        {}, {}, at::Reduction::Sum);
}

}  // namespace espalier

#include "decoder/torch/network.h"

#include <cmath>

namespace espalier {
namespace {

/// The columns of a tensor of step inputs, which are StepInput's members.
enum StepInputColumn {
  previous_column,
  intent_column,
  slot_column,
  cursor_column,
  step_input_columns
};
static_assert(sizeof(StepInput) == step_input_columns * sizeof(std::int32_t));

/// [B, T, d]: the rows `actions` [B, T] of `table` [1 or B, rows, d].
torch::Tensor look_up(const torch::Tensor& table, const torch::Tensor& actions) {
  const auto first_rows =
      torch::arange(table.size(0), actions.options()).unsqueeze(1) * table.size(1);
  return torch::embedding(table.flatten(0, 1), actions + first_rows);
}

/// [B, T, n, columns]: the row of `table` for each token's distance from each step's cursor.
torch::Tensor by_cursor(const torch::nn::Embedding& table, const torch::Tensor& step_inputs,
                        std::int64_t tokens) {
  const auto distances = torch::arange(tokens, step_inputs.options()) -
                         step_inputs.select(2, cursor_column).unsqueeze(2);
  const auto rows = distances.clamp(-max_distance, max_distance) + max_distance;
  return table->weight.index_select(0, rows.flatten()).unflatten(0, rows.sizes());
}

torch::Tensor normed(const torch::nn::LayerNorm& norm, const torch::Tensor& x) {
  return norm.ptr()->forward(x);
}

torch::Tensor copy_as_longs(const void* numbers, torch::IntArrayRef shape, torch::Device device) {
  return layers::send(
      torch::from_blob(const_cast<void*>(numbers), shape, torch::kInt).to(torch::kLong), device);
}

/// Any match starts with a bonus, so that a few rows are enough. The longest entry or pattern gets
/// more. The longest value of a type does not, since data may leave out its preposition or unit.
torch::Tensor first_clue_bonuses() {
  auto bonuses = torch::ones({clue_count - 1, 1});
  for (const MatchKind kind : {MatchKind::list, MatchKind::pattern}) {
    for (const ActionKind edge : {ActionKind::start, ActionKind::end}) {
      bonuses[number(clue_of(kind, /*longest=*/true, edge)) - 1] = 3;
    }
  }
  return bonuses;
}

}  // namespace

NetworkImpl::NetworkImpl(const Inventory& inventory, const DecoderConfig& config)
    : space(inventory.actions()),
      dropout_(config.dropout),
      key_scale_(1 / std::sqrt(static_cast<double>(config.width))) {
  const std::int64_t width = config.width;
  const auto norm = [&](const char* name) {
    return register_module(name, torch::nn::LayerNorm(std::vector{width}));
  };
  const auto table = [&](const char* name, std::int64_t rows, std::int64_t columns,
                         double deviation) {
    const auto weight = torch::randn({rows, columns}) * deviation;
    return register_module(
        name, torch::nn::Embedding(torch::nn::EmbeddingOptions(rows, columns)._weight(weight)));
  };
  generated_inputs_ = table("generated_inputs", space.first_intent, width, 1);
  generated_keys_ = table("generated_keys", space.first_intent, width, 0.3);
  copy_marks = table("copy_marks", 2, width, 0.5);
  item_context_ = register_module("item_context", layers::Linear(width, width));
  item_key_ = register_module("item_key", layers::Linear(width, width));
  copy_key = register_module("copy_key", layers::Linear(width, 2 * width));

  self_norm = norm("self_norm");
  self = register_module("self", layers::Attention(width, config.heads));
  self_bias = table("self_bias", max_distance + 1, config.heads, 0);
  cross_norm = norm("cross_norm");
  cross = register_module("cross", layers::Attention(width, config.heads));
  cross_bias = table("cross_bias", (2 * max_distance) + 1, config.heads, 0);
  feed_norm = norm("feed_norm");
  expand = register_module("expand", layers::Linear(width, config.inner_width));
  contract = register_module("contract", layers::Linear(config.inner_width, width));
  state_norm = norm("state_norm");
  gate = register_module("gate", layers::Linear(width, gate_count));
  copy_bias = table("copy_bias", (2 * max_distance) + 1, 2, 0);
  if (config.rule_evidence) {
    clue_bonuses_ = register_module(
        "clue_bonuses",
        torch::nn::Embedding(
            torch::nn::EmbeddingOptions(clue_count - 1, 1)._weight(first_clue_bonuses())));
  }
  if (!config.copy_items) {
    own_items_ = table("own_items", inventory.item_count(), width, 1);
  }

  domain_items_ =
      register_buffer("_domain_items", torch::tensor(inventory.domain_items(), torch::kLong));
}

FixedVectors NetworkImpl::fixed_vectors(const torch::Tensor& items) const {
  const auto& vectors = own_items_ ? own_items_->weight : items;
  const auto all = vectors.dim() == 2 ? vectors.unsqueeze(0) : vectors;
  const auto selectable = all.slice(1, 0, domain_items_.size(0));
  const auto stack = [&](const torch::Tensor& generated, const torch::Tensor& selected) {
    return torch::cat({generated.expand({all.size(0), -1, -1}), selected}, 1);
  };
  const auto item_keys = item_key_->forward(selectable + all.index_select(1, domain_items_));
  return {.inputs = stack(generated_inputs_->weight, selectable),
          .contexts = stack(torch::zeros_like(generated_inputs_->weight),
                            item_context_->forward(selectable)),
          .keys = stack(generated_keys_->weight, item_keys) * key_scale_};
}

EncodedBatch NetworkImpl::read(FixedVectors fixed, const torch::Tensor& tokens,
                               const torch::Tensor& lengths, const torch::Tensor& items) const {
  const std::int64_t attended = items.dim() == 3 ? items.size(1) : 0;
  return {.fixed = std::move(fixed),
          .copy_inputs = (tokens.unsqueeze(2) + copy_marks->weight).flatten(1, 2).contiguous(),
          .copy_keys = copy_key->forward(tokens, {.scale = key_scale_})
                           .view({tokens.size(0), -1, tokens.size(2)}),
          .memory = cross->project_keys_values(
              attended == 0 ? tokens : torch::cat({items, tokens}, 1), lengths + attended),
          .attended_items = attended};
}

torch::Tensor NetworkImpl::embed(const EncodedBatch& encoded,
                                 const torch::Tensor& step_inputs) const {
  const auto previous = step_inputs.select(2, previous_column);
  const auto fixed = look_up(encoded.fixed.inputs, previous.clamp_max(space.first_copy - 1));
  const auto copied = look_up(encoded.copy_inputs, (previous - space.first_copy).clamp_min(0));
  return torch::where((previous < space.first_copy).unsqueeze(2), fixed, copied) +
         look_up(encoded.fixed.contexts, step_inputs.select(2, intent_column)) +
         look_up(encoded.fixed.contexts, step_inputs.select(2, slot_column));
}

torch::Tensor NetworkImpl::dropped(const torch::Tensor& update) const {
  return layers::dropout(update, dropout_, is_training());
}

torch::Tensor NetworkImpl::forward(const EncodedBatch& encoded,
                                   const torch::Tensor& step_inputs) const {
  auto x = embed(encoded, step_inputs);
  const auto steps = torch::arange(step_inputs.size(1), step_inputs.options());
  const auto back = steps.unsqueeze(1) - steps;
  const auto causal = torch::embedding(self_bias->weight, back.clamp(0, max_distance))
                          .permute({2, 0, 1})
                          .masked_fill(back < 0, impossible);
  const auto history = normed(self_norm, x);
  const auto recalled = self->forward(history, self->project_keys_values(history), {causal});
  x = x + dropped(recalled);

  const auto near =
      by_cursor(cross_bias, step_inputs, encoded.copy_keys.size(1) / 2).permute({0, 3, 1, 2});
  const auto items_first = torch::constant_pad_nd(near, {encoded.attended_items, 0});
  x = x + dropped(cross->forward(normed(cross_norm, x), encoded.memory, {items_first}));

  x = x + dropped(contract->forward(expand->forward(normed(feed_norm, x), {.relu = true})));
  return normed(state_norm, x);
}

torch::Tensor NetworkImpl::logits(const EncodedBatch& encoded, const torch::Tensor& states,
                                  const torch::Tensor& step_inputs) const {
  const auto fixed = layers::matmul(states, encoded.fixed.keys.squeeze(0).mT());
  const auto copied = layers::matmul(states, encoded.copy_keys.mT()) +
                      by_cursor(copy_bias, step_inputs, encoded.copy_keys.size(1) / 2).flatten(2);
  return torch::cat({fixed, copied}, 2);
}

torch::Tensor NetworkImpl::log_probs(const EncodedBatch& encoded, const torch::Tensor& states,
                                     const torch::Tensor& step_inputs, const torch::Tensor& steps,
                                     const torch::Tensor& actions,
                                     std::span<const Clue> clues) const {
  const auto all = logits(encoded, states, step_inputs);
  auto legal = all.flatten().index_select(0, (steps * all.size(2)) + actions);
  if (clue_bonuses_) {
    const auto rows =
        torch::from_blob(const_cast<Clue*>(clues.data()), {std::ssize(clues)}, torch::kByte);
    const auto bonuses = torch::constant_pad_nd(clue_bonuses_->weight.flatten(), {1, 0});
    legal = legal + bonuses.index_select(0, layers::send(rows.to(torch::kLong), legal.device()));
  }

  // One softmax for each group, which is the legal actions of one step behind one gate.
  const auto groups =
      (steps * gate_count) + (actions >= space.first_intent) + (actions >= space.first_copy);
  const auto gates = gate->forward(states).flatten();
  const auto peaks =
      torch::full_like(gates, impossible).scatter_reduce(0, groups, legal.detach(), "amax");
  const auto shifted = legal - peaks.index_select(0, groups);
  const auto sums = torch::zeros_like(gates).index_add(0, groups, shifted.exp());

  // A gate with no legal action is shut. Not with infinity, since padding has all three shut.
  const auto open =
      gates.masked_fill(sums == 0, -1e9).view({-1, gate_count}).log_softmax(1).flatten();
  return shifted + (open - sums.clamp_min(0.5).log()).index_select(0, groups);
}

ClueBonuses NetworkImpl::clue_bonuses() const {
  ClueBonuses all;
  if (clue_bonuses_) {
    const auto learnt = clue_bonuses_->weight.detach().to(torch::kCPU, torch::kFloat);
    std::copy_n(learnt.const_data_ptr<float>(), learnt.numel(), &all.by_clue[1]);
  }
  return all;
}

torch::Tensor step_input_tensor(std::span<const StepInput> step_inputs, std::int64_t rows,
                                torch::Device device) {
  return copy_as_longs(step_inputs.data(),
                       {rows, std::ssize(step_inputs) / rows, step_input_columns}, device);
}

torch::Tensor action_tensor(std::span<const Action> actions, torch::Device device) {
  return copy_as_longs(actions.data(), {std::ssize(actions)}, device);
}

}  // namespace espalier

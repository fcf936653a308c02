#include "decoder/cuda/packed_tables.h"

namespace espalier::cuda {
namespace {

/// Calls `visit` with each table's pointer, which it may change, and its number of rows.
void for_each_table(std::span<Masks> batch, const auto& visit) {
  for (Masks& masks : batch) {
    for (Automaton* automaton : {&masks.support, &masks.choice}) {
      auto& [grammar, spans] = *automaton;
      visit(grammar.intents, grammar.actions.first_slot - grammar.actions.first_intent);
      visit(grammar.fields, grammar.field_count);
      visit(grammar.implied, grammar.implied_count);
      visit(spans.token_rows, spans.tokens);
      visit(spans.rules, spans.rule_count);
      visit(spans.matches, spans.match_count);
    }
  }
}

}  // namespace

PackedTables::PackedTables(std::span<const Masks> masks) : masks_(masks.begin(), masks.end()) {
  for_each_table(masks_, [&]<typename Row>(const Row* table, std::size_t rows) {
    const std::size_t offset = (bytes_.size() + alignof(Row) - 1) / alignof(Row) * alignof(Row);
    if (offsets_.try_emplace(table, offset).second) {
      const auto bytes = std::as_bytes(std::span(table, rows));
      bytes_.resize(offset);
      bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
    }
  });
}

std::vector<Masks> PackedTables::masks_at(const std::byte* address) const {
  std::vector<Masks> moved = masks_;
  for_each_table(moved, [&]<typename Row>(const Row*& table, std::size_t /*rows*/) {
    table = reinterpret_cast<const Row*>(address + offsets_.at(table));
  });
  return moved;
}

}  // namespace espalier::cuda

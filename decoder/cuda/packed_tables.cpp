#include "decoder/cuda/packed_tables.h"

#include <boost/unordered/unordered_flat_map.hpp>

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
      visit(grammar.children, grammar.child_count);
      visit(spans.token_rows, spans.tokens);
      visit(spans.rules, spans.rule_count);
      visit(spans.matches, spans.match_count);
    }
  }
}

}  // namespace

PackedTables::PackedTables(std::span<const Masks> masks) : masks_(masks.begin(), masks.end()) {
  boost::unordered_flat_map<const void*, std::size_t> packed(3 * masks.size());
  for_each_table(masks_, [&]<typename Row>(const Row* table, std::size_t rows) {
    const std::size_t end = (bytes_.size() + alignof(Row) - 1) / alignof(Row) * alignof(Row);
    const auto [entry, is_new] = packed.try_emplace(table, end);
    offsets_.push_back(entry->second);
    if (is_new) {
      const auto bytes = std::as_bytes(std::span(table, rows));
      bytes_.resize(end);
      bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
    }
  });
}

const Masks* PackedTables::send(DeviceMemory& memory) const {
  const std::byte* const there = memory.send(bytes_);
  std::vector<Masks> moved = masks_;
  auto offset = offsets_.begin();
  for_each_table(moved, [&]<typename Row>(const Row*& table, std::size_t /*rows*/) {
    table = reinterpret_cast<const Row*>(there + *offset++);
  });
  return memory.send(moved);
}

}  // namespace espalier::cuda

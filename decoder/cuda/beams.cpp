#include "decoder/cuda/beams.h"

namespace espalier::cuda {

std::vector<std::optional<SearchResult>> Trails::results(const ActionSpace& actions) const {
  std::vector<std::optional<SearchResult>> all(endings.size());
  for (std::size_t row = 0; row < all.size(); ++row) {
    const auto own = [&](const auto& parts) {
      const std::size_t each = parts.size() / all.size();
      return std::span(parts).subspan(row * each, each);
    };
    if (!endings[row].out_of_room) {
      all[row] = {trace(own(finished), own(links), actions), endings[row].empty_probability};
    }
  }
  return all;
}

Beams::Beams(const PackedTables& tables, const SearchOptions& options, const ClueBonuses& bonuses,
             Groups groups, int room, torch::Device device)
    : memory_(device),
      trails_(std::int64_t{groups.count} * room, device),
      finished_(std::int64_t{groups.count} * options.n_best, device),
      endings_(groups.count, device) {
  int actions = 0;
  for (const auto& [support, choice] : tables.masks()) {
    actions = std::max(actions, number(support.grammar.actions.start(support.spans.tokens)));
  }
  const int tile = std::min(tile_rows, groups.size * options.beam);
  const std::int64_t places = std::int64_t{groups.count} * options.beam;
  arguments_ = {.options = options,
                .bonuses = bonuses,
                .groups = groups,
                .tile = tile,
                .actions = actions,
                .room = room,
                .masks = tables.send(memory_),
                .beams = memory_.scratch<Hypothesis>(2 * places),
                .candidates = memory_.scratch<Candidate>(places),
                .branches = memory_.scratch<Branch>(std::int64_t{groups.blocks()} * tile * actions),
                .trails = trails_.data(),
                .finished = finished_.data(),
                .endings = endings_.data()};
}

}  // namespace espalier::cuda

#include "decoder/cuda/beams.h"

namespace espalier::cuda {

Beams::Beams(std::span<const Masks> masks, const SearchOptions& options, const ClueBonuses& bonuses,
             int actions, int room, torch::Device device)
    : packed_(masks),
      space_(masks.front().choice.grammar.actions),
      tables_(packed_.bytes(), device),
      masks_(packed_.masks_at(tables_.data()), device),
      beams_(std::ssize(masks) * options.beam, device),
      branches_(std::ssize(masks) * options.beam * actions, device),
      trails_(std::ssize(masks) * room, device),
      finished_(std::ssize(masks) * options.n_best, device),
      endings_(std::ssize(masks), device),
      arguments_{.options = options,
                 .bonuses = bonuses,
                 .utterances = static_cast<int>(masks.size()),
                 .actions = actions,
                 .room = room,
                 .masks = masks_.data(),
                 .beams = beams_.data(),
                 .branches = branches_.data(),
                 .trails = trails_.data(),
                 .finished = finished_.data(),
                 .endings = endings_.data()} {}

std::vector<std::optional<SearchResult>> Beams::results() const {
  const std::vector<Ending> endings = endings_.read();
  const std::vector<Link> trails = trails_.read();
  const std::vector<Finished> finished = finished_.read();
  std::vector<std::optional<SearchResult>> results(endings.size());
  for (std::size_t row = 0; row < results.size(); ++row) {
    const auto own = [row](const auto& all, std::size_t each) {
      return std::span(all).subspan(row * each, each);
    };
    if (!endings[row].out_of_room) {
      results[row] = {
          trace(own(finished, arguments_.options.n_best), own(trails, arguments_.room), space_),
          endings[row].empty_probability};
    }
  }
  return results;
}

}  // namespace espalier::cuda

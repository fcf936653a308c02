#pragma once

#include <optional>

#include "decoder/cuda/packed_tables.h"
#include "decoder/cuda/search_arguments.h"

namespace espalier::cuda {

/// What the search of a batch has left, on the host.
struct Trails {
  std::vector<Ending> endings;
  std::vector<Link> links;
  std::vector<Finished> finished;

  /// An utterance that ran out of room has no result. Throws as `search` does.
  std::vector<std::optional<SearchResult>> results(const ActionSpace& actions) const;
};

/// The memory on a device that the search of a batch works in.
class Beams {
 public:
  /// Sends over `tables`, which are not empty. SearchArguments describes the rest.
  Beams(const PackedTables& tables, const SearchOptions& options, const ClueBonuses& bonuses,
        Groups groups, int room, torch::Device device);

  const SearchArguments& arguments() const { return arguments_; }

  /// Waits for the search.
  Trails read() const { return {endings_.read(), trails_.read(), finished_.read()}; }

 private:
  DeviceMemory memory_;
  DeviceArray<Link> trails_;
  DeviceArray<Finished> finished_;
  DeviceArray<Ending> endings_;
  SearchArguments arguments_;
};

}  // namespace espalier::cuda

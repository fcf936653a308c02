#pragma once

#include <optional>

#include "decoder/cuda/device_array.h"
#include "decoder/cuda/packed_tables.h"
#include "decoder/cuda/search_arguments.h"

namespace espalier::cuda {

/// The memory on a device that the search of a batch works in.
class Beams {
 public:
  /// Sends over the tables of `masks`, which are not empty. SearchArguments describes the rest.
  Beams(std::span<const Masks> masks, const SearchOptions& options, const ClueBonuses& bonuses,
        int actions, int room, torch::Device device);

  const SearchArguments& arguments() const { return arguments_; }

  /// Waits for the search, and reads back what it found. An utterance that ran out of room has no
  /// result. Throws as `search` does.
  std::vector<std::optional<SearchResult>> results() const;

 private:
  PackedTables packed_;
  ActionSpace space_;
  DeviceArray<std::byte> tables_;
  DeviceArray<Masks> masks_;
  DeviceArray<Hypothesis> beams_;
  DeviceArray<Branch> branches_;
  DeviceArray<Link> trails_;
  DeviceArray<Finished> finished_;
  DeviceArray<Ending> endings_;
  SearchArguments arguments_;
};

}  // namespace espalier::cuda

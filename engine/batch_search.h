#pragma once

#include <span>
#include <vector>

#include "engine/first_stage.h"
#include "engine/request_settings.h"
#include "engine/searcher.h"

namespace espalier {

/// A request that is ready to be searched. It has a token.
struct PreparedRequest {
  /// Among the requests of its call.
  std::size_t place;
  const RequestSettings* settings;
  CompiledLists::Shared overlay;
  Utterance utterance;
};

using PreparedRequests = std::span<const PreparedRequest* const>;

/// Sorts `requests`, and cuts them into batches that suit `searcher` and so many threads. Those of
/// a batch have the same SearchOptions and like lengths.
std::vector<PreparedRequests> cut_into_batches(std::span<const PreparedRequest*> requests,
                                               const Searcher& searcher, int threads);

/// What the search has found in one request.
struct Found {
  /// Under the grammar of what it allows.
  SpanTable spans;
  SearchResult result = {};
};

/// Searches each segment that `first_stage` leaves by itself, and joins the results. Where it is
/// null, as it must be for an unconstrained search, utterances stay whole.
std::vector<Found> search_batch(PreparedRequests batch, const FirstStage* first_stage,
                                const Searcher& searcher, const SearchOptions& options);

}  // namespace espalier

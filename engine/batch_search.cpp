#include "engine/batch_search.h"

#include <algorithm>
#include <tuple>

#include "engine/boundaries/join_walks.h"

namespace espalier {
namespace {

/// Moves the spans of `result` on by so many tokens.
void shift_spans(SearchResult& result, int tokens, const ActionSpace& actions) {
  for (Walk& walk : result.walks) {
    for (Action& action : walk.actions) {
      if (const ActionKind kind = actions.kind(action); kind == ActionKind::start) {
        action = actions.start(actions.token(action) + tokens);
      } else if (kind == ActionKind::end) {
        action = actions.end(actions.token(action) + tokens);
      }
    }
  }
}

/// Gives a result to each segment that has none.
void search_segments(SegmentedBatch& batch, const Searcher& searcher,
                     const SearchOptions& options) {
  std::vector<std::size_t> places;
  for (std::size_t place = 0; place < batch.segments.size(); ++place) {
    if (batch.results[place].walks.empty()) {
      places.push_back(place);
    }
  }
  const auto size_at = [&](std::size_t place) { return batch.segments[place].utterance->size(); };
  std::ranges::stable_sort(places, {}, size_at);
  for (auto next = places.begin(), answered = next; next != places.end();) {
    std::vector<Masks> masks;
    std::vector<MatchedText> texts;
    do {
      const Piece& piece = batch.segments[*next++];
      masks.push_back(piece.masks());
      texts.push_back({piece.utterance, piece.scope->widest().evidence(*piece.supported)});
    } while (next != places.end() &&
             searcher.fits(static_cast<int>(texts.size()) + 1, size_at(*next), options.beam));
    for (SearchResult& result : searcher.search(texts, masks, options)) {
      batch.results[*answered++] = std::move(result);
    }
  }
}

}  // namespace

std::vector<PreparedRequests> cut_into_batches(std::span<const PreparedRequest*> requests,
                                               const Searcher& searcher, int threads) {
  std::ranges::stable_sort(requests, {}, [](const PreparedRequest* request) {
    const SearchOptions& options = request->settings->search();
    return std::tuple(options.beam, options.n_best, request->utterance.size());
  });
  // Two for each thread, so that one with short utterances can take another.
  const std::size_t shares = threads == 1 || searcher.is_on_gpu() ? 1 : 2 * threads;
  const std::size_t most = (requests.size() + shares - 1) / shares;
  std::vector<PreparedRequests> batches;
  while (!requests.empty()) {
    const SearchOptions& options = requests.front()->settings->search();
    std::size_t count = 1;
    while (count < std::min(most, requests.size()) &&
           requests[count]->settings->search() == options &&
           searcher.fits(static_cast<int>(count) + 1, requests[count]->utterance.size(),
                         options.beam)) {
      ++count;
    }
    batches.emplace_back(requests.first(count));
    requests = requests.subspan(count);
  }
  return batches;
}

std::vector<Found> search_batch(PreparedRequests batch, const FirstStage* first_stage,
                                const Searcher& searcher, const SearchOptions& options) {
  std::vector<Found> found(batch.size());
  PieceStore store;
  std::vector<Piece> wholes;
  for (auto own = found.begin(); const PreparedRequest* request : batch) {
    wholes.push_back(store.whole(request->settings->scope(), request->utterance, request->overlay,
                                 own++->spans));
  }
  SegmentedBatch segmented = first_stage != nullptr
                                 ? first_stage->run(wholes, options, store, searcher.first_stage())
                                 : SegmentedBatch::uncut(wholes);
  search_segments(segmented, searcher, options);
  for (std::size_t row = 0, first = 0; const auto& [undressed, shift, lattice] : segmented.cuts) {
    const std::span own = std::span(segmented.results).subspan(first, lattice.segments.size());
    const Automaton automaton = undressed.masks().choice;
    SearchResult& result = found[row].result;
    result = options.constrained
                 ? join_walks(lattice, own, automaton, options, batch[row]->settings->max_intents())
                 : std::move(own.front());
    shift_spans(result, shift, automaton.grammar.actions);
    first += own.size();
    ++row;
  }
  return found;
}

}  // namespace espalier

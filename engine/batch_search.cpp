#include "engine/batch_search.h"

#include <algorithm>
#include <deque>
#include <tuple>

#include "engine/boundaries/join_walks.h"

namespace espalier {
namespace {

/// An utterance or a segment of one, and what each of its two grammars matches in it.
struct Piece {
  const Scope* scope;
  const Utterance* utterance;
  const SpanTable* allowed;
  const SpanTable* supported;
  /// Among the pieces of its batch.
  std::size_t place = 0;
};

std::vector<SegmentLattice> segment(PreparedRequests batch, const BoundaryTagger* boundaries) {
  std::vector<const Utterance*> utterances;
  for (const PreparedRequest* request : batch) {
    utterances.push_back(&request->utterance);
  }
  const std::vector<BoundaryScores> scores =
      boundaries != nullptr ? boundaries->score(utterances) : std::vector<BoundaryScores>();
  std::vector<SegmentLattice> lattices;
  for (std::size_t first = 0; const Utterance* utterance : utterances) {
    lattices.push_back(
        boundaries != nullptr
            ? likely_segments(*utterance, std::span(scores).subspan(first, utterance->size()))
            : uncut(*utterance));
    first += utterance->size();
  }
  return lattices;
}

/// A result for each of `pieces`, at its place.
std::vector<SearchResult> search_pieces(std::vector<Piece> pieces, const Searcher& searcher,
                                        const SearchOptions& options) {
  std::ranges::stable_sort(pieces, {}, [](const Piece& piece) { return piece.utterance->size(); });
  std::vector<SearchResult> results(pieces.size());
  for (auto next = pieces.begin(), answered = next; next != pieces.end();) {
    std::vector<Masks> masks;
    std::vector<MatchedText> texts;
    do {
      const auto& [scope, utterance, allowed, supported, place] = *next++;
      masks.push_back({scope->widest().automaton(*supported), scope->choice.automaton(*allowed)});
      texts.push_back({utterance, scope->widest().evidence(*supported)});
    } while (next != pieces.end() && searcher.fits(static_cast<int>(texts.size()) + 1,
                                                   next->utterance->size(), options.beam));
    for (SearchResult& result : searcher.search(texts, masks, options)) {
      results[answered++->place] = std::move(result);
    }
  }
  return results;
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

std::vector<Found> search_batch(PreparedRequests batch, const BoundaryTagger* boundaries,
                                const Searcher& searcher, const SearchOptions& options) {
  const std::vector<SegmentLattice> lattices = segment(batch, boundaries);
  std::vector<Found> found(batch.size());
  // A deque keeps the addresses that `pieces` hold.
  std::deque<Utterance> parts;
  std::deque<SpanTable> tables;
  std::vector<Piece> pieces;
  for (std::size_t row = 0; row < batch.size(); ++row) {
    const auto& [place, settings, overlay, text] = *batch[row];
    const Scope& scope = settings->scope();
    const SpanTable* wider =
        scope.support ? &tables.emplace_back(scope.support->rules().match(text, overlay)) : nullptr;
    const SpanTable& allowed = found[row].spans = scope.choice.rules().match(text, overlay, wider);
    const SpanTable& supported = wider != nullptr ? *wider : allowed;
    for (const auto& [span, score] : lattices[row].segments) {
      Piece& piece = pieces.emplace_back(&scope, &text, &allowed, &supported, pieces.size());
      if (span != TokenSpan{0, text.size() - 1}) {
        piece.utterance = &parts.emplace_back(text.part(span));
        piece.allowed = &tables.emplace_back(allowed.part(span));
        piece.supported =
            scope.support ? &tables.emplace_back(supported.part(span)) : piece.allowed;
      }
    }
  }
  std::vector<SearchResult> results = search_pieces(std::move(pieces), searcher, options);
  for (std::size_t row = 0, first = 0; row < batch.size(); ++row) {
    const RequestSettings& settings = *batch[row]->settings;
    const std::span own = std::span(results).subspan(first, lattices[row].segments.size());
    found[row].result =
        options.constrained
            ? join_walks(lattices[row], own, settings.scope().choice.automaton(found[row].spans),
                         options, settings.max_intents())
            : std::move(own.front());
    first += own.size();
  }
  return found;
}

}  // namespace espalier

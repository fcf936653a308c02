#include "engine/batch_search.h"

#include <algorithm>
#include <deque>
#include <tuple>

#include "engine/boundaries/join_walks.h"

namespace espalier {
namespace {

/// An utterance or a part of one, and what each of its two grammars matches in it.
struct Piece {
  const Scope* scope;
  const Utterance* utterance;
  const SpanTable* allowed;
  const SpanTable* supported;
  /// Among the pieces of its batch.
  std::size_t place = 0;
};

/// Makes pieces, and keeps what they refer to.
class PieceStore {
 public:
  /// Also gives `found` its spans.
  Piece whole(const PreparedRequest& request, Found& found) {
    const auto& [place, settings, overlay, text] = request;
    const Scope& scope = settings->scope();
    const SpanTable* wider = scope.support
                                 ? &tables_.emplace_back(scope.support->rules().match(text, overlay))
                                 : nullptr;
    found.spans = scope.choice.rules().match(text, overlay, wider);
    return {&scope, &text, &found.spans, wider != nullptr ? wider : &found.spans};
  }

  Piece part(Piece piece, TokenSpan span) {
    if (span != TokenSpan{0, piece.utterance->size() - 1}) {
      piece.utterance = &parts_.emplace_back(piece.utterance->part(span));
      piece.allowed = &tables_.emplace_back(piece.allowed->part(span));
      piece.supported =
          piece.scope->support ? &tables_.emplace_back(piece.supported->part(span)) : piece.allowed;
    }
    return piece;
  }

 private:
  std::deque<Utterance> parts_;
  std::deque<SpanTable> tables_;
};

/// An utterance without its dressing, and the likely ways to cut that into requests.
struct Cuts {
  Piece undressed;
  /// The tokens of dressing before it.
  int shift = 0;
  SegmentLattice lattice;
};

std::vector<Cuts> find_cuts(std::span<const Piece> wholes, const BoundaryTagger* boundaries,
                            PieceStore& store) {
  std::vector<Cuts> all;
  std::vector<const Utterance*> utterances;
  for (const Piece& whole : wholes) {
    utterances.push_back(whole.utterance);
  }
  const TaggedTokens tagged =
      boundaries != nullptr ? boundaries->score(utterances) : TaggedTokens();
  for (std::size_t first = 0; const Piece& whole : wholes) {
    const Utterance& text = *whole.utterance;
    const TokenSpan rest =
        tagged.dressing.empty()
            ? TokenSpan{0, text.size() - 1}
            : without_dressing(text, std::span(tagged.dressing).subspan(first, text.size()),
                               *whole.supported);
    const Piece undressed = store.part(whole, rest);
    const Utterance& words = *undressed.utterance;
    all.push_back(
        {undressed, rest.first,
         boundaries != nullptr
             ? likely_segments(
                   words, std::span(tagged.boundaries).subspan(first + rest.first, words.size()))
             : uncut(words)});
    first += text.size();
  }
  return all;
}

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
  std::vector<Found> found(batch.size());
  PieceStore store;
  std::vector<Piece> wholes;
  for (std::size_t row = 0; row < batch.size(); ++row) {
    wholes.push_back(store.whole(*batch[row], found[row]));
  }
  const std::vector<Cuts> cuts = find_cuts(wholes, boundaries, store);
  std::vector<Piece> pieces;
  for (const auto& [undressed, shift, lattice] : cuts) {
    for (const auto& [span, score] : lattice.segments) {
      const std::size_t place = pieces.size();
      pieces.emplace_back(store.part(undressed, span)).place = place;
    }
  }
  std::vector<SearchResult> results = search_pieces(std::move(pieces), searcher, options);
  for (std::size_t row = 0, first = 0; const auto& [undressed, shift, lattice] : cuts) {
    const std::span own = std::span(results).subspan(first, lattice.segments.size());
    const Automaton automaton = undressed.scope->choice.automaton(*undressed.allowed);
    SearchResult& result = found[row].result;
    result = options.constrained ? join_walks(lattice, own, automaton, options,
                                              batch[row]->settings->max_intents())
                                 : std::move(own.front());
    shift_spans(result, shift, automaton.grammar.actions);
    first += own.size();
    ++row;
  }
  return found;
}

}  // namespace espalier

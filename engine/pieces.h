#pragma once

#include <deque>

#include "decoder/search.h"
#include "engine/scope.h"

namespace espalier {

/// An utterance or a part of one, and what each of its two grammars matches in it.
struct Piece {
  const Scope* scope;
  const Utterance* utterance;
  const SpanTable* allowed;
  const SpanTable* supported;

  Masks masks() const {
    return {scope->widest().automaton(*supported), scope->choice.automaton(*allowed)};
  }
};

/// Makes pieces, and keeps what they refer to.
class PieceStore {
 public:
  /// Writes what `scope` allows in `text` to `allowed`.
  Piece whole(const Scope& scope, const Utterance& text, const CompiledLists::Shared& overlay,
              SpanTable& allowed) {
    const SpanTable* wider =
        scope.support ? &tables_.emplace_back(scope.support->rules().match(text, overlay))
                      : nullptr;
    allowed = scope.choice.rules().match(text, overlay, wider);
    return {&scope, &text, &allowed, wider != nullptr ? wider : &allowed};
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

}  // namespace espalier

#include "engine/boundaries/segments.h"

#include <unicode/uchar.h>
#include <algorithm>
#include <limits>
#include <map>
#include <ranges>
#include <set>

#include "grammar/actions.h"
#include "io/unicode.h"

namespace espalier {
namespace {

/// A chain is parsed if its log-probability is within this of the best: about 1 in 20.
constexpr double chain_margin = 3;
/// The most tokens to parse for each token of an utterance.
constexpr int most_passes = 3;

/// The log-odds above which a token is taken for dressing: 9 to 1. Below it, the parser decides.
constexpr float surely_dressing = 2.2F;

constexpr double no_chain = -std::numeric_limits<double>::infinity();

/// Viterbi's algorithm in both directions, which gives the best chain through any segment.
class ChainSearch {
 public:
  ChainSearch(const Utterance& utterance, std::span<const BoundaryScores> scores)
      : utterance_(utterance),
        scores_(scores),
        size_(utterance.size()),
        best_(size_ + 1, {no_chain, no_chain, no_chain}) {
    best_[size_][number(BoundaryTag::begin)] = 0;
    for (int token = size_ - 1; token >= 0; --token) {
      const double goes_on = std::max(best(token + 1, BoundaryTag::inside), after(token));
      const bool at_edge = is_edge(token);
      best_[token] = {at_edge ? score(token, BoundaryTag::begin) + goes_on : no_chain,
                      score(token, BoundaryTag::inside) + goes_on,
                      at_edge && token + 1 < size_
                          ? score(token, BoundaryTag::connective) + after(token)
                          : no_chain};
    }
  }

  /// Each token's tag in the best chain.
  std::vector<BoundaryTag> best_tags() const {
    using enum BoundaryTag;
    std::vector<BoundaryTag> tags = {begin};
    for (int token = 1; token < size_; ++token) {
      const bool goes_on = tags.back() != connective && best(token, inside) >= after(token - 1);
      const BoundaryTag between = best(token, connective) > best(token, begin) ? connective : begin;
      tags.push_back(goes_on ? inside : between);
    }
    return tags;
  }

  /// Each span whose own best chain is within the margin, with the likeliest first.
  std::vector<TokenSpan> near_best() const {
    const double floor = best(0, BoundaryTag::begin) - chain_margin;
    std::multimap<double, TokenSpan, std::greater<>> found;
    // The best way to reach each token between two requests.
    std::vector<double> before(size_ + 1, no_chain);
    before[0] = 0;
    for (int first = 0; first < size_; ++first) {
      if (first > 0 && is_edge(first)) {
        before[first + 1] =
            std::max(before[first + 1], before[first] + score(first, BoundaryTag::connective));
      }
      double so_far = before[first] + score(first, BoundaryTag::begin);
      for (int last = first; before[first] + best(first, BoundaryTag::begin) >= floor; ++last) {
        if (so_far + after(last) >= floor) {
          found.emplace(so_far + after(last), TokenSpan{first, last});
          before[last + 1] = std::max(before[last + 1], so_far);
        }
        if (so_far + best(last + 1, BoundaryTag::inside) < floor) {
          break;
        }
        so_far += score(last + 1, BoundaryTag::inside);
      }
    }
    const auto spans = std::views::values(found);
    return {spans.begin(), spans.end()};
  }

 private:
  bool is_edge(int token) const { return !utterance_.tokens()[token].glued; }
  float score(int token, BoundaryTag tag) const { return scores_[token][number(tag)]; }

  /// The best score for the tokens from `token` on, if it has `tag`.
  double best(int token, BoundaryTag tag) const { return best_[token][number(tag)]; }

  /// The best score for the tokens after `token`, if no request goes on past it.
  double after(int token) const {
    return std::max(best(token + 1, BoundaryTag::begin), best(token + 1, BoundaryTag::connective));
  }

  const Utterance& utterance_;
  std::span<const BoundaryScores> scores_;
  int size_;
  /// The end of the utterance counts as the beginning of a request.
  std::vector<std::array<double, boundary_tag_count>> best_;
};

std::set<TokenSpan> spans_of(std::span<const BoundaryTag> tags) {
  std::set<TokenSpan> spans;
  for (int first = 0, token = 0; token < std::ssize(tags); ++token) {
    first = tags[token] == BoundaryTag::begin ? token : first;
    const bool goes_on = token + 1 < std::ssize(tags) && tags[token + 1] == BoundaryTag::inside;
    if (tags[token] != BoundaryTag::connective && !goes_on) {
      spans.insert({first, token});
    }
  }
  return spans;
}

}  // namespace

TokenSpan without_dressing(const Utterance& utterance, std::span<const float> dressing,
                           const SpanTable& spans) {
  const auto is_dressing = [&](int token) {
    return dressing[token] > surely_dressing && !spans.has_match_at(token);
  };
  const TokenSpan whole{0, utterance.size() - 1};
  TokenSpan rest = whole;
  while (rest.first <= rest.last && is_dressing(rest.first)) {
    ++rest.first;
  }
  while (rest.first <= rest.last && is_dressing(rest.last)) {
    --rest.last;
  }
  if (rest.first > rest.last) {
    return whole;
  }
  // In a script without spaces, what looks like a particle may be the end of a name.
  const auto is_apart = [&](int token) {
    const auto is_mark = [&](int at) {
      std::size_t byte = 0;
      return u_ispunct(next_code_point(utterance.folded({at, at}), byte)) != 0;
    };
    return token == 0 || token == utterance.size() || utterance.tokens()[token].after_space ||
           is_mark(token - 1) || is_mark(token);
  };
  while (!is_apart(rest.first)) {
    --rest.first;
  }
  while (!is_apart(rest.last + 1)) {
    ++rest.last;
  }
  return utterance.can_span(rest) ? rest : whole;
}

SegmentLattice uncut(const Utterance& utterance) {
  return {{{{0, utterance.size() - 1}}}, std::vector<double>(utterance.size() + 1)};
}

SegmentLattice likely_segments(const Utterance& utterance, std::span<const BoundaryScores> scores) {
  const ChainSearch search(utterance, scores);
  const std::vector<BoundaryTag> tags = search.best_tags();
  std::set<TokenSpan> spans = spans_of(tags);
  int spare_tokens = (most_passes - 1) * utterance.size();
  for (const TokenSpan span : search.near_best()) {
    spare_tokens -= spans.contains(span) ? 0 : span.last - span.first + 1;
    if (spare_tokens >= 0) {
      spans.insert(span);
    }
  }

  const auto score = [&](int token, BoundaryTag tag) -> double {
    return scores[token][number(tag)] - scores[token][number(tags[token])];
  };
  SegmentLattice lattice{{}, {0}};
  for (const TokenSpan span : spans) {
    double sum = score(span.first, BoundaryTag::begin);
    for (int token = span.first + 1; token <= span.last; ++token) {
      sum += score(token, BoundaryTag::inside);
    }
    lattice.segments.push_back({span, sum});
  }
  for (int token = 0; token < utterance.size(); ++token) {
    lattice.connectives.push_back(lattice.connectives.back() +
                                  score(token, BoundaryTag::connective));
  }
  return lattice;
}

}  // namespace espalier

#pragma once

#include "decoder/draft_choices.h"
#include "decoder/search.h"
#include "layers/cuda/row_layers.h"

// The engine's BoundaryTagger and Drafter, each in one launch. Shapes name B texts, their N tokens
// together, R requests within them, and the width w of the tagger's states. Every address is on the
// device.
namespace espalier::cuda {

struct TaggerView {
  Rows table;
  int rows_per_token = 0;
  /// Null if it has no such table.
  Rows evidence;
  BiLstmView lstm;
  LinearView output;
};

struct TaggerKernel {
  TaggerView weights;
  Groups groups;
  const Segment* texts = nullptr;          ///< [B]
  const std::int32_t* ids = nullptr;       ///< [N, rows_per_token]
  const std::int32_t* evidence = nullptr;  ///< [N]
  Rows states;                             ///< [N, w]
  Rows logits;                             ///< [N, outputs]
  /// For the BiLSTM to work in.
  Rows gates, carried;

  int blocks() const { return groups.blocks(); }

  template <typename Block>
  ESPALIER_DEVICE void run(Block& block) const {
    const Segment group = groups[block.index()];
    const Segment rows = rows_of(texts, group);
    // The BiLSTM has read all its input before it gives a state, so the two share their rows.
    share_out(block, rows.count, weights.lstm.input.inputs, [&](int at, int column) {
      const int token = rows.first + at;
      float sum = weights.evidence.first != nullptr ? weights.evidence[evidence[token]][column] : 0;
      for (int feature = 0; feature < weights.rows_per_token; ++feature) {
        sum += weights.table[ids[(token * weights.rows_per_token) + feature]][column];
      }
      states[token][column] = sum;
    });
    run_bilstm(block, weights.lstm, texts, group, states, gates, carried,
               [&](int row, int column, float state) { states[row][column] = state; });
    multiply(block, weights.output, states.from(rows.first), rows.count, logits.from(rows.first));
  }
};

struct DrafterView {
  /// A linear layer of which only a few rows are needed.
  struct Scores {
    Rows weight;
    const float* bias = nullptr;
  };

  DraftLayout layout;
  int width = 0;
  LinearView request, token, next;
  Rows places, previous, intents;
  Scores tags, implied;
  ClueBonuses bonuses;
};

struct DraftKernel {
  DrafterView weights;
  Groups groups;
  /// [R], in order and apart.
  const Segment* requests = nullptr;
  const Masks* masks = nullptr;  ///< [R]
  Rows states;                   ///< [N, w]
  int token_count = 0;
  /// The most values that an intent could imply.
  int most_implied = 0;
  float least = 0;

  DraftedIntents* drafts = nullptr;  ///< [R]
  DraftChoice* tags = nullptr;       ///< [most_drafted_intents, N]
  float* implied = nullptr;          ///< [R, most_drafted_intents, most_implied]

  // To work in.
  Rows tokens;                    ///< [N, w]
  Rows wholes, contexts, hidden;  ///< [R, w]
  Rows logits;                    ///< [R, intent_rows]

  int blocks() const { return groups.blocks(); }

  template <typename Block>
  ESPALIER_DEVICE void run(Block& block) const {
    const Segment group = groups[block.index()];
    const auto for_each_request = [&](int columns, const auto& work) {
      share_out(block, group.count, columns,
                [&](int member, int column) { work(group.first + member, column); });
    };
    const Segment rows = rows_of(requests, group);
    multiply(block, weights.token, states.from(rows.first), rows.count, tokens.from(rows.first));
    for_each_request(weights.width, [&](int request, int column) { pool(request, column); });
    multiply(block, weights.request, hidden.from(group.first), group.count,
             wholes.from(group.first));
    // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization)
    for_each_request(1, [&](int request, int /*only*/) { drafts[request] = {}; });

    for (int place = 0; place <= most_drafted_intents; ++place) {
      for_each_request(weights.width, [&](int request, int column) {
        contexts[request][column] = wholes[request][column] + weights.places[place][column] +
                                    weights.previous[drafts[request].last_row()][column];
        hidden[request][column] = relu(contexts[request][column]);
      });
      multiply(block, weights.next, hidden.from(group.first), group.count,
               logits.from(group.first));
      for_each_request(1, [&](int request, int /*only*/) { choose_intent(request); });
      for_each_request(weights.width, [&](int request, int column) {
        contexts[request][column] += weights.intents[drafts[request].last_row()][column];
      });
      for_each_request(longest_of(requests, group) + 1, [&](int request, int token) {
        if (drafts[request].is_open && token < requests[request].count) {
          choose_tag(request, place, token);
        } else if (drafts[request].is_open && token == requests[request].count) {
          weigh_implied(request, place);
        }
      });
    }
  }

 private:
  /// Of `logit(0)` to `logit(count - 1)`, the first of which is finite.
  template <typename Logit>
  ESPALIER_DEVICE static DraftChoice likeliest(int count, const Logit& logit) {
    int best = 0;
    float peak = logit(0);
    float total = 1;
    for (int at = 1; at < count; ++at) {
      if (const float own = logit(at); own > peak) {
        total = 1 + (total * std::exp(peak - own));
        peak = own;
        best = at;
      } else {
        total += std::exp(own - peak);
      }
    }
    return {best, 1 / total};
  }

  ESPALIER_DEVICE void pool(int request, int column) const {
    float most = impossible;
    for (int token = 0; token < requests[request].count; ++token) {
      most = std::fmax(most, states[requests[request].first + token][column]);
    }
    hidden[request][column] = most;
  }

  ESPALIER_DEVICE void choose_intent(int request) const {
    DraftedIntents& draft = drafts[request];
    if (!draft.is_open) {
      return;
    }
    const float* const own = logits[request];
    const DraftChoice next = likeliest(weights.next.outputs, [&](int at) { return own[at]; });
    draft.take(next, next.probability * std::exp(own[DraftLayout::no_intent] - own[next.place]),
               least);
    if (draft.is_open) {
      const int place = draft.count - 1;
      draft.intents[place].first_tag = (place * token_count) + requests[request].first;
      draft.intents[place].first_implied =
          ((request * most_drafted_intents) + place) * most_implied;
    }
  }

  /// The `row` of `layer`, for the ReLU of `context` plus any `token`.
  ESPALIER_DEVICE float score(const DrafterView::Scores& layer, int row, const float* context,
                              const float* token) const {
    float sum = layer.bias[row];
    for (int first = 0; first < weights.width; first += 4) {
      Quad input = quad_of(context, weights.width, first);
      const Quad more = token != nullptr ? quad_of(token, weights.width, first) : Quad{};
      ESPALIER_UNROLL
      for (int at = 0; at < 4; ++at) {
        input.at[at] = relu(input.at[at] + more.at[at]);
      }
      sum += dot(input, quad_of(layer.weight[row], weights.width, first));
    }
    return sum;
  }

  ESPALIER_DEVICE void choose_tag(int request, int place, int token) const {
    const DraftedIntents::Intent& intent = drafts[request].intents[place];
    const DraftChoices choices(masks[request].support, intent.id);
    tags[intent.first_tag + token] = likeliest(choices.tag_count(), [&](int tag) {
      const Clue clue = choices.clue(token, tag);
      return clue == DraftChoices::barred
                 ? float{impossible}
                 : weights.bonuses[clue] + score(weights.tags, choices.row_of(tag),
                                                 contexts[request],
                                                 tokens[requests[request].first + token]);
    });
  }

  ESPALIER_DEVICE void weigh_implied(int request, int place) const {
    const DraftedIntents::Intent& intent = drafts[request].intents[place];
    const auto part = [&](int row) {
      return score(weights.implied, row, contexts[request], nullptr);
    };
    int at = intent.first_implied;
    DraftChoices(masks[request].support, intent.id)
        .for_each_implied([&](SlotId slot, ValueId value) {
          implied[at++] = part(DraftLayout::row_of(slot)) + part(weights.layout.row_of(value));
        });
  }
};

}  // namespace espalier::cuda

#pragma once

#include "decoder/cuda/search_arguments.h"

// The decoder of torch/network.h, as a model for search_kernel.h. Shapes name E encoded utterances,
// their N tokens together, the B of them that are searched, I items, H heads, a width d, and the F
// actions that depend on no utterance. Every address is on the device.
namespace espalier::cuda {

/// The weights. Each query is scaled already.
struct DecoderView {
  int width = 0;
  int heads = 0;
  ActionSpace actions;

  NormView self_norm, cross_norm, feed_norm, state_norm;
  /// To a query, a key and a value.
  LinearView self_input;
  LinearView self_output, cross_query, cross_output, expand, contract;
  /// To the gates, and then to the intents if all utterances have the same keys for those.
  LinearView choices;
  Rows copy_marks;  ///< [2, d]
  Rows self_bias;   ///< [max_distance + 1, H]
  Rows cross_bias;  ///< [2 max_distance + 1, H]
  Rows copy_bias;   ///< [2 max_distance + 1, 2]
};

/// All that the decoder reads of a batch.
struct EncodedView {
  const Segment* texts = nullptr;  ///< [E]
  int longest = 0;
  Rows tokens;  ///< [N, d]
  /// [N, 4d]: a token's key and value, and then the keys of its START and its END.
  Rows projected;
  /// I if each utterance attends to items of its own, and else 0.
  int attended_items = 0;
  Rows items;  ///< [E I, 2d]: a key and a value.
  /// F if each utterance has its own rows of the next three, and else 0.
  int own_fixed = 0;
  Rows fixed_inputs, fixed_contexts, fixed_keys;  ///< [F, d] or [E F, d]
};

/// Memory to work in. All but the cache have a row for each hypothesis of each block's tile.
struct ScratchView {
  int room = 0;
  Rows cache;  ///< [B room, 2d]: a key and a value for each link of each trail.
  int most_steps = 0;
  std::int32_t* ancestors = nullptr;  ///< [most_steps]
  /// What each part adds to, and two for what a part works on.
  Rows state, narrow, wide;
  Rows scores;  ///< [H times `most_steps` or `attended_items + longest`, whichever is more]
};

struct DeviceDecoder {
  DecoderView weights;
  EncodedView encoded;
  ScratchView scratch;
  /// [B]: each searched utterance's place among the E.
  const std::int32_t* places = nullptr;

  template <typename Block>
  ESPALIER_DEVICE void score(Block& block, const Questions& asked) const {
    const Rows state = scratch.state.from(asked.first_row);
    const Rows narrow = scratch.narrow.from(asked.first_row);
    const Rows wide = scratch.wide.from(asked.first_row);
    const auto enter = [&](const NormView& norm, const LinearView& layer, Finish finish) {
      normalise(block, norm, state, asked.count, narrow);
      multiply(block, layer, narrow, asked.count, wide, finish);
    };

    share_out(block, asked.count, weights.width,
              [&](int row, int column) { state[row][column] = input(asked.each[row], column); });
    enter(weights.self_norm, weights.self_input, Finish::store);
    attend_to_steps(block, asked, wide, narrow);
    multiply(block, weights.self_output, narrow, asked.count, state, Finish::add);

    enter(weights.cross_norm, weights.cross_query, Finish::store);
    attend_to_utterances(block, asked, wide, narrow);
    multiply(block, weights.cross_output, narrow, asked.count, state, Finish::add);

    enter(weights.feed_norm, weights.expand, Finish::relu);
    multiply(block, weights.contract, wide, asked.count, state, Finish::add);

    enter(weights.state_norm, weights.choices, Finish::store);
    share_among_warps(block, asked.count, [&](int row, int lane) {
      Question& question = asked.each[row];
      if (lane < gate_count) {
        question.gates[lane] = wide[row][lane];
      }
      for (int at = lane; at < question.branch_count(); at += warp_size) {
        Branch& branch = question.branches[at];
        branch.score += logit(question, number(branch.action), narrow[row], wide[row]);
      }
    });
  }

 private:
  ESPALIER_DEVICE Segment text_of(const Question& question) const {
    return encoded.texts[places[question.utterance]];
  }

  ESPALIER_DEVICE const float* fixed(Rows table, const Question& question, int action) const {
    return table[(places[question.utterance] * encoded.own_fixed) + action];
  }

  /// A row of a table of biases by distance from the cursor.
  ESPALIER_DEVICE static int distance_row(int token, const Question& question) {
    return max_distance + clamped(token - question.step_input.cursor, -max_distance, max_distance);
  }

  ESPALIER_DEVICE float input(const Question& question, int column) const {
    const auto& [previous, intent, slot, cursor] = question.step_input;
    const int copied = number(previous) - weights.actions.first_copy;
    const float own = copied < 0 ? fixed(encoded.fixed_inputs, question, number(previous))[column]
                                 : encoded.tokens[text_of(question).first + (copied / 2)][column] +
                                       weights.copy_marks[copied % 2][column];
    return own + fixed(encoded.fixed_contexts, question, number(intent))[column] +
           fixed(encoded.fixed_contexts, question, number(slot))[column];
  }

  ESPALIER_DEVICE Attending attending(const Questions& asked, int most_places) const {
    return {asked.count, weights.heads, weights.width / weights.heads, most_places,
            scratch.scores.from(asked.first_row)};
  }

  /// Keys and values never move. A hypothesis finds its own along the trail.
  template <typename Block>
  ESPALIER_DEVICE void attend_to_steps(Block& block, const Questions& asked, Rows projected,
                                       Rows mixed) const {
    const auto ancestors = [&](int row) {
      return scratch.ancestors + (std::int64_t{asked.first_row + row} * scratch.most_steps);
    };
    const auto entry = [&](int row, int back) {
      return scratch.cache[(asked.each[row].utterance * scratch.room) + ancestors(row)[back]];
    };
    share_out(block, asked.count, [&](int row) {
      const Question& question = asked.each[row];
      for (int back = 0, link = question.link; link >= 0; link = question.trail[link].parent) {
        ancestors(row)[back++] = link;
      }
    });
    share_out(block, asked.count, 2 * weights.width, [&](int row, int column) {
      entry(row, 0)[column] = projected[row][weights.width + column];
    });
    const Attending attend = attending(asked, asked.steps + 1);
    attend(
        block, [&](int /*row*/) { return attend.places; },
        [&](int row, int back, int head) {
          return attend.dot(projected[row], entry(row, back), head) +
                 weights.self_bias[clamped(back, 0, max_distance)][head];
        },
        [&](int row, int back, int column) { return entry(row, back)[weights.width + column]; },
        mixed);
  }

  template <typename Block>
  ESPALIER_DEVICE void attend_to_utterances(Block& block, const Questions& asked, Rows queries,
                                            Rows mixed) const {
    const int items = encoded.attended_items;
    const auto entry = [&](int row, int place) {
      const Question& question = asked.each[row];
      return place < items ? encoded.items[(places[question.utterance] * items) + place]
                           : encoded.projected[text_of(question).first + place - items];
    };
    const Attending attend = attending(asked, items + encoded.longest);
    attend(
        block, [&](int row) { return items + text_of(asked.each[row]).count; },
        [&](int row, int place, int head) {
          const int distance = distance_row(place - items, asked.each[row]);
          return attend.dot(queries[row], entry(row, place), head) +
                 (place < items ? 0 : weights.cross_bias[distance][head]);
        },
        [&](int row, int place, int column) { return entry(row, place)[weights.width + column]; },
        mixed);
  }

  /// `state` is the last, and `choices` what that layer made of it.
  ESPALIER_DEVICE float logit(const Question& question, int action, const float* state,
                              const float* choices) const {
    const int choice = gate_count + action - weights.actions.first_intent;
    if (choice >= gate_count && choice < weights.choices.outputs) {
      return choices[choice];
    }
    const int copied = action - weights.actions.first_copy;
    if (copied < 0) {
      return dot(state, fixed(encoded.fixed_keys, question, action), weights.width);
    }
    const float* const token = encoded.projected[text_of(question).first + (copied / 2)];
    return dot(state, token + ((2 + (copied % 2)) * weights.width), weights.width) +
           weights.copy_bias[distance_row(copied / 2, question)][copied % 2];
  }
};

}  // namespace espalier::cuda

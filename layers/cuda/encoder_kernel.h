#pragma once

#include "layers/cuda/row_layers.h"

// The Transformer of espalier/transformer.h in one launch. Shapes name B texts, their N tokens
// together, I items, H heads and a width d. Every address is on the device.
namespace espalier::cuda {

/// The weights of a layer. Queries are scaled already.
struct TransformerLayerView {
  /// To a query, a key and a value.
  LinearView self_input;
  LinearView self_output;
  NormView self_norm;
  /// [I, 2d]: each item's key and value. Null where tokens do not attend to items.
  Rows items;
  LinearView cross_query;
  LinearView cross_output;
  NormView cross_norm;
  LinearView expand;
  LinearView contract;
  NormView feed_norm;
};

struct TransformerView {
  int width = 0;
  int heads = 0;
  int items = 0;
  int layer_count = 0;
  /// Tokens are told apart up to this distance.
  int far = 0;
  Rows table;
  /// What a token that has no subword gets in their place. Null without a pretrained model.
  const float* no_subword = nullptr;
  NormView norm;
  BiLstmView reader;
  Rows distances;  ///< [2 far + 1, d / H]
  const TransformerLayerView* layers = nullptr;
};

/// For each token, some rows of a table.
struct BagsView {
  const Segment* runs = nullptr;  ///< [N], of `rows`.
  const std::int32_t* rows = nullptr;

  ESPALIER_DEVICE float sum(Rows table, int token, int column) const {
    float total = 0;
    for (int at = 0; at < runs[token].count; ++at) {
      total += table[rows[runs[token].first + at]][column];
    }
    return total;
  }
};

struct EncoderKernel {
  TransformerView weights;
  Groups groups;
  const Segment* texts = nullptr;  ///< [B]
  BagsView features;
  /// Rows of `subword_vectors`, which have the width d already.
  BagsView subwords;
  Rows subword_vectors;
  /// [N, d]: the result.
  Rows x;

  // To work in.
  Segment* own_texts = nullptr;  ///< [N]
  Rows narrow;                   ///< [N, d]
  Rows wide;                     ///< [N, the most outputs of any layer]
  Rows carried;                  ///< [B], for the BiLSTM.
  /// So many tokens of a block attend at once.
  int tile = 0;
  Rows scores;  ///< [blocks tile, H times the longest text or I, whichever is more]

  int blocks() const { return groups.blocks(); }

  template <typename Block>
  ESPALIER_DEVICE void run(Block& block) const {
    const Segment group = groups[block.index()];
    const Segment rows = rows_of(texts, group);
    const int longest = longest_of(texts, group);
    share_out(block, group.count, longest, [&](int text, int at) {
      if (const Segment own = texts[group.first + text]; at < own.count) {
        own_texts[own.first + at] = own;
      }
    });
    embed(block, rows);
    if (weights.reader.units > 0) {
      run_bilstm(block, weights.reader, texts, group, x, wide, carried,
                 [&](int row, int column, float state) { x[row][column] += state; });
    }
    const Rows own = x.from(rows.first);
    const auto add_and_normalise = [&](const LinearView& layer, Rows input, const NormView& norm) {
      multiply(block, layer, input.from(rows.first), rows.count, own, Finish::add);
      normalise(block, norm, own, rows.count, own);
    };
    for (int index = 0; index < weights.layer_count; ++index) {
      const TransformerLayerView& layer = weights.layers[index];
      multiply(block, layer.self_input, own, rows.count, wide.from(rows.first));
      attend_to_tokens(block, rows, longest);
      add_and_normalise(layer.self_output, narrow, layer.self_norm);
      if (layer.items.first != nullptr) {
        multiply(block, layer.cross_query, own, rows.count, wide.from(rows.first));
        attend_to_items(block, rows, layer.items);
        add_and_normalise(layer.cross_output, narrow, layer.cross_norm);
      }
      multiply(block, layer.expand, own, rows.count, wide.from(rows.first), Finish::relu);
      add_and_normalise(layer.contract, wide, layer.feed_norm);
    }
  }

 private:
  template <typename Block>
  ESPALIER_DEVICE void embed(Block& block, Segment rows) const {
    share_out(block, rows.count, weights.width, [&](int at, int column) {
      const int token = rows.first + at;
      float sum = features.sum(weights.table, token, column);
      if (weights.no_subword != nullptr) {
        const auto count = static_cast<float>(subwords.runs[token].count);
        sum += count > 0 ? subwords.sum(subword_vectors, token, column) / count
                         : weights.no_subword[column];
      }
      x[token][column] = sum;
    });
    normalise(block, weights.norm, x.from(rows.first), rows.count, x.from(rows.first));
  }

  /// For a tile of the so many tokens that are `left`.
  ESPALIER_DEVICE Attending attending(int block, int left, int places) const {
    return {clamped(left, 0, tile), weights.heads, weights.width / weights.heads, places,
            scores.from(block * tile)};
  }

  /// From the queries, keys and values in `wide` to `narrow`.
  template <typename Block>
  ESPALIER_DEVICE void attend_to_tokens(Block& block, Segment rows, int longest) const {
    for (int first = rows.first, past = first + rows.count; first < past; first += tile) {
      const Attending attend = attending(block.index(), past - first, longest);
      const auto other = [&](int row, int place) { return own_texts[first + row].first + place; };
      const auto relation = [&](int row, int place) {
        const int distance = other(row, place) - (first + row);
        return weights.distances[weights.far + clamped(distance, -weights.far, weights.far)];
      };
      attend(
          block, [&](int row) { return own_texts[first + row].count; },
          [&](int row, int place, int head) {
            const float* const query = wide[first + row];
            return attend.dot(query, wide[other(row, place)] + weights.width, head) +
                   attend.dot(query + (head * attend.head_width), relation(row, place), 0);
          },
          [&](int row, int place, int column) {
            return wide[other(row, place)][(2 * weights.width) + column] +
                   relation(row, place)[column % attend.head_width];
          },
          narrow.from(first));
    }
  }

  /// From the queries in `wide` to `narrow`.
  template <typename Block>
  ESPALIER_DEVICE void attend_to_items(Block& block, Segment rows, Rows items) const {
    for (int first = rows.first, past = first + rows.count; first < past; first += tile) {
      const Attending attend = attending(block.index(), past - first, weights.items);
      attend(
          block, [&](int /*row*/) { return weights.items; },
          [&](int row, int item, int head) {
            return attend.dot(wide[first + row], items[item], head);
          },
          [&](int /*row*/, int item, int column) { return items[item][weights.width + column]; },
          narrow.from(first));
    }
  }
};

}  // namespace espalier::cuda

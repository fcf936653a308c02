#include <fmt/format.h>
#include <algorithm>
#include <cmath>

#include "espalier/native/layers.h"
#include "kernels/attention.h"
#include "kernels/native/shapes.h"
#include "kernels/rows.h"

namespace espalier::native {
namespace {

/// Throws Error unless `relations` covers a text of `queries` that attends to `keys`.
void check_relations(const Relations& relations, int queries, int keys) {
  if (queries > relations.ids.rows || keys > relations.ids.columns) {
    throw Error(fmt::format("relations of [{}, {}] do not cover {} queries and {} keys",
                            relations.ids.rows, relations.ids.columns, queries, keys));
  }
  for (int row = 0; row < queries; ++row) {
    for (const std::int64_t id : relations.ids[row].first(keys)) {
      check_index("relation", id, relations.vectors.rows);
    }
  }
}

void check_edges(const Edges& edges, int rows, int relation_count) {
  const auto nodes = static_cast<int>(edges.into.size());
  if (nodes == 0 || rows % nodes != 0 || std::ranges::count(edges.into, 0, &Segment::count) > 0) {
    throw Error(fmt::format("{} rows are not copies of a graph whose {} nodes each have an edge",
                            rows, nodes));
  }
  check_segments(edges.into, static_cast<int>(edges.sources.size()));
  for (const int source : edges.sources) {
    check_index("node", source, nodes);
  }
  if (relation_count > 0) {
    check_segments(edges.into, static_cast<int>(edges.relations.size()));
    for (const int relation : edges.relations) {
      check_index("relation", relation, relation_count);
    }
  }
}

int longest(Segments texts) {
  return texts.empty() ? 0 : std::ranges::max(texts, {}, &Segment::count).count;
}

}  // namespace

Attention::Attention(const Weights& weights, int width, int head_count)
    : heads(head_count),
      query(weights / "query", width, width),
      key_value(weights / "key_value", width, 2 * width),
      output(weights / "output", width, width) {
  if (heads < 1 || width % heads != 0) {
    throw Error(fmt::format("a width of {} cannot be split among {} heads", width, heads));
  }
}

KeysValues Attention::project_keys_values(ConstMatrix x, Segments texts) const {
  check_segments(texts, x.rows);
  KeysValues memory{{texts.begin(), texts.end()}, Tensor(x.rows, x.columns), key_value(x)};
  for (const Segment text : texts) {
    cpu::transpose(memory.projected.row_block(text).column_block(0, x.columns),
                   {memory.keys[text.first].data(), x.columns, text.count});
  }
  return memory;
}

KeysValues Attention::project_shared_keys_values(ConstMatrix x) const {
  KeysValues memory = project_keys_values(x, equal_segments(1, x.rows));
  memory.packed = std::make_shared<cpu::PackedMemory>(cpu::heads_of(memory, 0, heads),
                                                      key_value.packed().precision());
  return memory;
}

Tensor Attention::scaled_queries(ConstMatrix x) const {
  const int head_width = x.columns / heads;
  return query(x, {.scale = static_cast<float>(1 / std::sqrt(static_cast<double>(head_width)))});
}

Tensor Attention::operator()(ConstMatrix x, Segments texts, const KeysValues& memory,
                             const Relations& relations) const {
  const bool shared = memory.texts.size() == 1;
  if (!shared && memory.texts.size() != texts.size()) {
    throw Error(
        fmt::format("{} texts cannot attend to {} sequences", texts.size(), memory.texts.size()));
  }
  check_segments(texts, x.rows);
  check_shape("the matrix of keys", memory.keys, memory.keys.rows, x.columns);
  const bool related = relations.vectors.rows > 0;
  if (related) {
    check_shape("the relations' table", relations.vectors, relations.vectors.rows,
                x.columns / heads);
    check_relations(relations, longest(texts), longest(memory.texts));
  }

  const Tensor queries = scaled_queries(x);
  const Tensor mixed(x.rows, x.columns);
  if (memory.packed && !related) {
    memory.packed->attend(queries, mixed);
    return output(mixed);
  }
  cpu::BatchAttention attention(queries, heads, relations, mixed);
  for (int index = 0; index < std::ssize(texts); ++index) {
    attention.attend(texts[index], cpu::heads_of(memory, shared ? 0 : index, heads));
  }
  attention.finish();
  return output(mixed);
}

Tensor Attention::along_edges(ConstMatrix x, const Edges& edges,
                              ConstMatrix relation_vectors) const {
  check_edges(edges, x.rows, relation_vectors.rows);
  if (relation_vectors.rows > 0) {
    check_shape("the relations' table", relation_vectors, relation_vectors.rows, x.columns / heads);
  }
  const Tensor queries = scaled_queries(x);
  const Tensor projected = key_value(x);
  const Tensor mixed(x.rows, x.columns);
  const auto nodes = static_cast<int>(edges.into.size());
  for (const Segment graph : equal_segments(x.rows / nodes, nodes)) {
    cpu::BatchAttention attention(queries.row_block(graph), heads, {relation_vectors},
                                  mixed.row_block(graph));
    attention.attend_along(edges, projected.row_block(graph));
    attention.finish();
  }
  return output(mixed);
}

}  // namespace espalier::native

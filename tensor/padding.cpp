#include "tensor/padding.h"

#include <algorithm>

namespace espalier {

TokenBatch pad(const native::TokenBatch& batch) {
  int longest = 1;
  for (const native::Segment text : batch.texts) {
    longest = std::max(longest, text.count);
  }
  TokenBatch padded{torch::zeros({std::ssize(batch.texts), longest}, torch::kLong),
                    torch::empty({std::ssize(batch.texts)}, torch::kLong)};
  auto ids = padded.ids.accessor<std::int64_t, 2>();
  auto lengths = padded.lengths.accessor<std::int64_t, 1>();
  for (std::int64_t row = 0; const auto [first, count] : batch.texts) {
    std::copy_n(batch.ids.begin() + first, count, ids[row].data());
    padded.tokens.emplace_back(batch.tokens.begin() + first, batch.tokens.begin() + first + count);
    lengths[row++] = count;
  }
  padded.matches = batch.matches;
  return padded;
}

OntologyGraph pad(const native::OntologyGraph& graph) {
  return {graph.items, graph.edges, pad(graph.names), pad(graph.descriptions)};
}

native::Tensor unpad(const torch::Tensor& padded, native::Segments texts) {
  const auto all = padded.cpu().contiguous();
  const auto width = static_cast<int>(all.size(2));
  native::Tensor rows(texts.back().first + texts.back().count, width);
  for (const float* first = all.const_data_ptr<float>(); const native::Segment text : texts) {
    native::copy({first, text.count, width}, rows.row_block(text));
    first += all.size(1) * width;
  }
  return rows;
}

native::Tensor to_rows(const torch::Tensor& x) {
  const auto all = x.flatten(0, -2).cpu().contiguous();
  return native::Tensor::copy_of(
      {all.const_data_ptr<float>(), static_cast<int>(all.size(0)), static_cast<int>(all.size(1))});
}

}  // namespace espalier

#pragma once

#include "espalier/native/plugin.h"
#include "espalier/plugin.h"

// Between the runtime's rows, which have no padding, and libtorch's padded batches on the host.
namespace espalier {

/// Without `batch.vectors`.
TokenBatch pad(const native::TokenBatch& batch);
OntologyGraph pad(const native::OntologyGraph& graph);

/// [N, d]: the rows of `padded` [B, n, d] that are not padding.
native::Tensor unpad(const torch::Tensor& padded, native::Segments texts);

/// A row for each vector along the last dimension.
native::Tensor to_rows(const torch::Tensor& x);

}  // namespace espalier

#pragma once

#include <ATen/core/Tensor.h>

#include "kernels/matrix.h"

// The kernels' views of contiguous CPU tensors of floats.
namespace espalier::cpu {

/// One row for each vector along the last dimension.
inline Matrix rows_of(const at::Tensor& tensor) {
  TORCH_CHECK(tensor.is_contiguous(), "the tuned kernels take contiguous tensors");
  const auto columns = static_cast<int>(tensor.size(-1));
  return {tensor.data_ptr<float>(), static_cast<int>(tensor.numel() / columns), columns};
}

/// A tensor as the matrices in its last two dimensions, one for each utterance and head.
/// Where the first dimension is 1, all utterances share.
class MatrixStack {
 public:
  explicit MatrixStack(const at::Tensor& tensor)
      : all_(rows_of(tensor)),
        rows_(static_cast<int>(tensor.size(-2))),
        utterance_rows_(tensor.size(0) == 1 ? 0 : all_.rows / static_cast<int>(tensor.size(0))) {}

  Matrix operator()(int utterance, int head = 0) const {
    return all_.row_block((utterance * utterance_rows_) + (head * rows_), rows_);
  }

 private:
  Matrix all_;
  int rows_ = 0;
  int utterance_rows_ = 0;
};

}  // namespace espalier::cpu

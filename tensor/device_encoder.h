#pragma once

#include "decoder/cuda/device_search.h"
#include "tensor/model.h"

namespace espalier {

/// Runs an encoder that is a Transformer in one launch. Threads may share one.
class DeviceEncoder {
 public:
  /// All of a batch that the host works out.
  struct Input {
    std::vector<native::Segment> texts;
    Bags features;
    pretrained::SubwordBatch subwords = {};
  };

  /// To be made within a lane. The first two arguments must outlive it.
  DeviceEncoder(const cuda::Accelerator& accelerator, const Model& model, Transformer transformer,
                bool bf16);

  Input prepare(Utterances utterances) const;

  /// To be called within a lane.
  cuda::EncodedRows encode(const Input& input) const;

 private:
  const cuda::Accelerator& accelerator_;
  const Model& model_;
  Transformer transformer_;
  cuda::DeviceMemory memory_;
  cuda::TransformerView weights_;
  /// The most outputs of any layer.
  int widest_ = 0;
  /// What each subword adds to a token, if that is the same in any text.
  std::optional<cuda::Rows> subword_vectors_;
};

}  // namespace espalier

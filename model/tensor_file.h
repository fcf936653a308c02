#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "espalier/error.h"
#include "espalier/native/weights.h"
#include "io/shared_bytes.h"

namespace espalier {

/// The version of model files and checkpoints that this build writes, and the latest that it reads.
inline constexpr int format_version = 5;

/// A tensor's bytes, little-endian and row by row.
struct StoredTensor {
  /// 16-bit floats rather than 32-bit ones.
  bool half = false;
  std::vector<std::int64_t> shape;
  SharedBytes bytes;
};

using StoredTensors = std::map<std::string, StoredTensor>;

/// A safetensors file, with a format version and a checksum in its metadata.
struct TensorFile {
  std::map<std::string, std::string> metadata;
  StoredTensors tensors;

  /// A file of an earlier format is upgraded. Throws ModelError for one that is damaged, foreign or
  /// of a later format.
  static TensorFile load(const std::filesystem::path& path);

  /// Writes under a temporary name and renames, so `path` is never half a file. Throws Error.
  void save(const std::filesystem::path& path) const;
};

/// Views of `tensors`, which must outlive them.
native::Weights view_weights(const StoredTensors& tensors, Precision precision);

/// A 64-bit hash of `bytes`, in hexadecimal.
std::string digest(std::string_view bytes);

}  // namespace espalier

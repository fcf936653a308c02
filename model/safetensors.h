#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "io/shared_bytes.h"

namespace espalier {

/// A safetensors file of anyone's, taken apart.
struct Safetensors {
  static constexpr const char* metadata_key = "__metadata__";

  struct Tensor {
    /// F32, F16 or BF16.
    std::string type;
    std::vector<std::int64_t> shape;
    SharedBytes bytes;
  };

  /// Its keys are sorted, so it prints alike however it was spaced or ordered.
  nlohmann::json header;
  SharedBytes data;
  /// The header as it stands in the file, which `data` keeps alive.
  std::string_view header_text = {};

  /// The tensors of those three types. Throws ModelError if a length is not as stated.
  std::map<std::string, Tensor> floats() const;
};

/// Gives the file at `path` to `read`. Throws Error if it cannot be read, and ModelError, naming
/// the file, if it is damaged or `read` throws one.
void read_safetensors(const std::filesystem::path& path,
                      const std::function<void(Safetensors)>& read);

}  // namespace espalier

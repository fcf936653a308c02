#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "espalier/native/tensor.h"
#include "espalier/precision.h"

namespace espalier::native {

/// One tensor of a model file, as it is stored.
struct WeightView {
  /// 16-bit floats rather than 32-bit ones.
  bool half = false;
  std::span<const std::int64_t> shape;
  std::string_view bytes;
  /// Keeps `bytes` alive. It is null unless their file is cheaper to keep than they are to copy.
  std::shared_ptr<const void> owner = {};
};

/// The stored weights of one module, under the names that it registered them by in training.
/// A model is refused unless every one of its weights is read.
class ESPALIER_API Weights {
 public:
  using Shape = std::initializer_list<std::int64_t>;

  /// What `views` refer to must outlive it.
  Weights(std::map<std::string, WeightView> views, Precision precision);

  /// Those of the submodule `name`.
  Weights operator/(const std::string& name) const;

  /// Throws ModelError if there is no such tensor, if it has another shape, or if it holds NaN.
  WeightView view(const std::string& name, Shape shape) const;

  /// The same as floats, with a row for each vector along the last dimension.
  Tensor read(const std::string& name, Shape shape) const;

  /// What linear layers should round to.
  Precision precision() const { return precision_; }

  /// Throws ModelError if any weight of the whole model has not been read.
  void check_all_read() const;

 private:
  struct Store;

  std::shared_ptr<Store> store_;
  std::string prefix_;
  Precision precision_;
};

}  // namespace espalier::native

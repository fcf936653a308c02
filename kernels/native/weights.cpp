#include "espalier/native/weights.h"

#include <fmt/ranges.h>
#include <algorithm>
#include <cstring>
#include <numeric>
#include <set>

#include "io/quoting.h"
#include "kernels/rows.h"

namespace espalier::native {
namespace {

/// Without its sign, a NaN has more bits set than `infinity`.
template <typename Bits>
bool holds_nan(std::string_view bytes, Bits infinity) {
  constexpr Bits magnitude = static_cast<Bits>(~Bits{0}) >> 1;
  Bits found = 0;
  for (std::size_t index = 0; index < bytes.size() / sizeof(Bits); ++index) {
    Bits bits = 0;
    std::memcpy(&bits, bytes.data() + (index * sizeof bits), sizeof bits);
    found |= static_cast<Bits>((bits & magnitude) > infinity);
  }
  return found != 0;
}

}  // namespace

struct Weights::Store {
  std::map<std::string, WeightView> views;
  std::set<std::string> read = {};
};

Weights::Weights(std::map<std::string, WeightView> views, Precision precision)
    : store_(std::make_shared<Store>(std::move(views))), precision_(precision) {}

Weights Weights::operator/(const std::string& name) const {
  Weights inner = *this;
  inner.prefix_ += name + '.';
  return inner;
}

WeightView Weights::view(const std::string& name, Shape shape) const {
  const std::string path = prefix_ + name;
  const auto found = store_->views.find(path);
  if (found == store_->views.end() || !std::ranges::equal(found->second.shape, shape)) {
    throw ModelError(
        fmt::format("the weights do not fit the model's options: there is no {} of shape [{}]",
                    quote(path), fmt::join(shape, ", ")));
  }
  const WeightView& stored = found->second;
  // The kernels would hide it.
  if (stored.half ? holds_nan<std::uint16_t>(stored.bytes, 0x7C00)
                  : holds_nan<std::uint32_t>(stored.bytes, 0x7F800000)) {
    throw ModelError(fmt::format("the weights {} hold NaN", quote(path)));
  }
  store_->read.insert(path);
  return stored;
}

Tensor Weights::read(const std::string& name, Shape shape) const {
  const WeightView stored = view(name, shape);
  const std::size_t count = stored.bytes.size() / (stored.half ? 2 : 4);
  const auto columns = static_cast<int>(stored.shape.empty() ? 1 : stored.shape.back());
  Tensor tensor(static_cast<int>(count / std::max(columns, 1)), columns);
  if (stored.half) {
    std::vector<int> rows(tensor.rows);
    std::iota(rows.begin(), rows.end(), 0);
    cpu::sum_bags(stored.bytes.data(), rows, tensor);
  } else {
    stored.bytes.copy(reinterpret_cast<char*>(tensor.data), stored.bytes.size());
  }
  return tensor;
}

void Weights::check_all_read() const {
  for (const auto& [path, stored] : store_->views) {
    if (!store_->read.contains(path)) {
      throw ModelError(fmt::format("the weights do not fit the model's options: no layer reads {}",
                                   quote(path)));
    }
  }
}

}  // namespace espalier::native

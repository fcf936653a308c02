// The encoder of conv.cpp, for parsing without libtorch. It reads the weights by the names that
// they were registered under there.

#include <espalier/native/layers.h>
#include <espalier/native/plugin.h>

#include "conv.h"

namespace {

using namespace espalier::native;

/// Each token's row, between those that are `reach` before and after it. Past the edge of a text
/// there are zeros.
Tensor windows_of(const Tensor& x, Segments texts, int reach) {
  const Tensor before = Tensor::zeros(x.rows, x.columns);
  const Tensor after = Tensor::zeros(x.rows, x.columns);
  for (const auto [first, count] : texts) {
    if (const int rows = count - reach; rows > 0) {
      copy(x.row_block(first, rows), before.row_block(first + reach, rows));
      copy(x.row_block(first + reach, rows), after.row_block(first, rows));
    }
  }
  return concatenate({before, x, after});
}

/// The left half of `x`, gated by the right. It works in place.
Matrix glu(Matrix x) {
  const int width = x.columns / 2;
  activate(Activation::sigmoid, x.column_block(width, width));
  for (int row = 0; row < x.rows; ++row) {
    for (int column = 0; column < width; ++column) {
      x[row][column] *= x[row][width + column];
    }
  }
  return x.column_block(0, width);
}

class NativeConv final : public MemoryEncoder {
 public:
  explicit NativeConv(const EncoderSetup& setup)
      : width_(static_cast<int>(setup.options.integer("width", 1, 2048))),
        words_(setup.weights / "words", setup.vocabulary_size, width_),
        items_(setup.weights.read("items.weight", {std::ssize(setup.ontology.items), width_})),
        norm_(width_) {
    for (int index = 0; index < setup.options.integer("layers", 1, 9); ++index) {
      layers_.emplace_back(setup.weights / ("layer" + std::to_string(index)), 3 * width_,
                           2 * width_);
    }
  }

  int width() const override { return width_; }
  Tensor shared_items() const override { return items_; }

  Memory encode(const TokenBatch& batch) const override {
    Tensor x = words_(batch.ids);
    for (int reach = 1; const Linear& layer : layers_) {
      const Tensor gates = layer(windows_of(x, batch.texts, reach));
      x = norm_(x, glu(gates));
      reach *= 2;
    }
    return {.tokens = x};
  }

 private:
  int width_;
  Embedding words_;
  Tensor items_;
  Norm norm_;
  std::vector<Linear> layers_;
};

}  // namespace

const PluginDescriptor* espalier_native_plugin() {
  static constexpr PluginDescriptor descriptor{
      .name = conv::name,
      .help = conv::help,
      .options = conv::options,
      .create = [](const EncoderSetup& setup) -> std::unique_ptr<Encoder> {
        return std::make_unique<NativeConv>(setup);
      },
  };
  return &descriptor;
}

// The SlClf of torch/slclf.cpp, for parsing without libtorch.

#include "birgat/native/encoder.h"
#include "slclf/config.h"
#include "slclf/labels.h"

namespace espalier::slclf {
namespace {

using native::Tensor;

/// [1 + 2 T, d]: a vector for O, and for B and I of each label, from `items` [I, d].
Tensor tag_vectors(const native::Weights& weights, const SpanLabels& spans, const Tensor& items) {
  const int width = items.columns;
  const Tensor marks = weights.read("marks.weight", {3, width});
  const native::Linear mix(weights / "mix", 3 * width, width);
  const native::Linear output(weights / "output", width, width);

  const Tensor mixed = mix(gather(items, spans.triples).reshaped(3 * width));
  const Tensor tags(1 + (2 * mixed.rows), width);
  copy(marks.row_block(0, 1), tags.row_block(0, 1));
  for (int label = 0; label < mixed.rows; ++label) {
    const native::Matrix begin_and_inside = tags.row_block(1 + (2 * label), 2);
    copy(marks.row_block(1, 2), begin_and_inside);
    add(mixed.row_block(label, 1), begin_and_inside);
  }
  activate(native::Activation::relu, tags);
  return output(tags);
}

/// CLF: a logit for each label, from the tokens pooled by attention.
class Classifier {
 public:
  Classifier(const native::Weights& weights, int width, int labels)
      : keys_(weights / "keys", width, width),
        query_(weights / "query", width, 1),
        output_(weights / "output", width, labels) {}

  Tensor operator()(const Tensor& tokens, native::Segments texts) const {
    const Tensor keys = keys_(tokens);
    activate(native::Activation::tanh, keys);
    const Tensor scores = query_(keys).reshaped(tokens.rows);
    const Tensor pooled(static_cast<int>(texts.size()), tokens.columns);
    for (int index = 0; const native::Segment text : texts) {
      const native::Matrix weights = scores.column_block(text.first, text.count);
      softmax(weights);
      copy(matmul(weights, tokens.row_block(text)), pooled.row_block(index++, 1));
    }
    return output_(pooled);
  }

 private:
  native::Linear keys_;
  native::Linear query_;
  native::Linear output_;
};

native::EncoderSetup setup_of_birgat(native::EncoderSetup setup) {
  check_cross(setup.options);
  setup.weights = setup.weights / "encoder";
  return setup;
}

class NativeSlClf final : public native::LabelEncoder {
 public:
  explicit NativeSlClf(const native::EncoderSetup& setup)
      : encoder_(setup_of_birgat(setup)),
        spans_(setup.ontology.items, setup.ontology.edges),
        unsaid_(unsaid_labels(setup.options, setup.label_counts)),
        tags_(tag_vectors(setup.weights / "tags", spans_, encoder_.shared_items()),
              setup.weights.precision()) {
    if (!unsaid_.empty()) {
      classifier_.emplace(setup.weights / "classifier", encoder_.width(), std::ssize(unsaid_));
    }
  }

  std::vector<Label> span_labels() const override { return spans_.labels; }
  std::vector<Label> utterance_labels() const override { return unsaid_; }

  native::Labelling encode(const native::TokenBatch& batch) const override {
    const Tensor tokens = encoder_.encode(batch).tokens;
    return {tags_(tokens),
            classifier_ ? (*classifier_)(tokens, batch.texts) : Tensor(std::ssize(batch.texts), 0)};
  }

 private:
  birgat::NativeBirgat encoder_;
  SpanLabels spans_;
  std::vector<Label> unsaid_;
  native::Linear tags_;
  std::optional<Classifier> classifier_;
};

}  // namespace
}  // namespace espalier::slclf

const espalier::native::PluginDescriptor* espalier_native_plugin() {
  using namespace espalier;
  static constexpr native::PluginDescriptor descriptor{
      .name = slclf::name,
      .help = slclf::help,
      .weights_version = slclf::weights_version,
      .options = slclf::options,
      .create = [](const native::EncoderSetup& setup) -> std::unique_ptr<native::Encoder> {
        return std::make_unique<slclf::NativeSlClf>(setup);
      },
  };
  return &descriptor;
}

#include <limits>

#include "birgat/torch/encoder.h"
#include "slclf/config.h"
#include "slclf/labels.h"

namespace espalier::slclf {
namespace {

/// A vector for O, and for B and I of each legal (domain, intent, slot).
class TagEmbeddingImpl : public torch::nn::Module {
 public:
  TagEmbeddingImpl(const OntologyGraph& ontology, std::int64_t width)
      : marks_(register_module("marks", torch::nn::Embedding(3, width))),
        mix_(register_module("mix", layers::Linear(3 * width, width))),
        output_(register_module("output", layers::Linear(width, width))) {
    const SpanLabels spans(ontology.items, ontology.edges);
    labels = spans.labels;
    triples_ = register_buffer("_triples", torch::tensor(spans.triples, torch::kLong));
  }

  /// [I, d] to [1 + 2 T, d]
  torch::Tensor forward(const torch::Tensor& items) const {
    const std::int64_t width = items.size(1);
    const auto triples = mix_->forward(items.index_select(0, triples_).view({-1, 3 * width}));
    const auto tags = (triples.unsqueeze(1) + marks_->weight.slice(0, 1)).flatten(0, 1);
    return output_->forward(torch::cat({marks_->weight.slice(0, 0, 1), tags}).relu());
  }

  std::vector<Label> labels;

 private:
  /// For O, B and I.
  torch::nn::Embedding marks_;
  layers::Linear mix_;
  layers::Linear output_;
  torch::Tensor triples_;
};
TORCH_MODULE(TagEmbedding);

/// CLF: a logit for each label, from the tokens pooled by attention.
class ClassifierImpl : public torch::nn::Module {
 public:
  ClassifierImpl(std::int64_t width, std::int64_t labels)
      : keys_(register_module("keys", layers::Linear(width, width))),
        query_(register_module("query", layers::Linear(width, 1))),
        output_(register_module("output", layers::Linear(width, labels))) {
    torch::nn::init::constant_(output_->bias, -4);  // Nearly every label is nearly always off.
  }

  torch::Tensor forward(const torch::Tensor& tokens, const torch::Tensor& lengths) const {
    const auto padding = torch::arange(tokens.size(1), lengths.options()) >= lengths.unsqueeze(1);
    const auto scores = query_->forward(keys_->forward(tokens).tanh());
    const auto weights =
        scores.masked_fill(padding.unsqueeze(2), -std::numeric_limits<float>::infinity())
            .softmax(1);
    return output_->forward((weights * tokens).sum(1));
  }

  const layers::Linear& output() const { return output_; }

 private:
  layers::Linear keys_;
  layers::Linear query_;
  layers::Linear output_;
};
TORCH_MODULE(Classifier);

class SlClf final : public LabelEncoder {
 public:
  explicit SlClf(const EncoderSetup& setup)
      : encoder_(register_module("encoder", std::make_shared<birgat::Birgat>(setup))),
        tags_(register_module("tags", TagEmbedding(setup.ontology, encoder_->width()))),
        unsaid_(unsaid_labels(setup.options, setup.label_counts)) {
    check_cross(setup.options);
    if (!unsaid_.empty()) {
      classifier_ =
          register_module("classifier", Classifier(encoder_->width(), std::ssize(unsaid_)));
    }
  }

  std::vector<Label> span_labels() const override { return tags_->labels; }
  std::vector<Label> utterance_labels() const override { return unsaid_; }

  std::any prepare(const OntologyGraph& ontology) const override {
    std::any encoded = encoder_->prepare(ontology);
    const auto items = std::any_cast<const birgat::Birgat::Prepared&>(encoded).items.squeeze(0);
    return Prepared{std::move(encoded), tags_->forward(items).t().contiguous()};
  }

  Labelling encode(const TokenBatch& batch, const std::any& prepared) const override {
    const auto& [encoded, tags] = std::any_cast<const Prepared&>(prepared);
    const auto tokens = encoder_->encode(batch, encoded).tokens;
    return {layers::matmul(tokens, tags), classifier_ ? classifier_->forward(tokens, batch.lengths)
                                                      : tokens.new_zeros({tokens.size(0), 0})};
  }

  torch::Tensor loss(const TokenBatch& batch, const std::any& prepared,
                     const GoldLabels& gold) const override {
    const Labelling scores = encode(batch, prepared);
    constexpr auto sum = at::Reduction::Sum;
    return torch::cross_entropy_loss(scores.tags.flatten(0, 1), gold.tags.flatten(), {}, sum) +
           torch::binary_cross_entropy_with_logits(scores.utterance, gold.utterance, {}, {}, sum);
  }

  std::vector<RowKeys> row_keys(const OntologyGraph& ontology) const override {
    std::vector<RowKeys> all = encoder_->row_keys(ontology);
    if (classifier_) {
      std::vector<std::string> keys;
      std::ranges::transform(unsaid_, std::back_inserter(keys),
                             [&](const Label& label) { return ontology.key_of(label); });
      all.push_back({classifier_->output()->weight, keys});
      all.push_back({classifier_->output()->bias, keys});
    }
    return all;
  }

 private:
  struct Prepared {
    std::any encoded;
    /// [d, 1 + 2 T]
    torch::Tensor tags;
  };

  std::shared_ptr<birgat::Birgat> encoder_;
  TagEmbedding tags_;
  std::vector<Label> unsaid_;
  Classifier classifier_ = nullptr;
};

}  // namespace
}  // namespace espalier::slclf

const espalier::PluginDescriptor* espalier_plugin() {
  using namespace espalier;
  static constexpr PluginDescriptor descriptor{
      .name = slclf::name,
      .help = slclf::help,
      .weights_version = slclf::weights_version,
      .options = slclf::options,
      .create = [](const EncoderSetup& setup) -> std::shared_ptr<Encoder> {
        return std::make_shared<slclf::SlClf>(setup);
      },
      .reads_pretrained = true,
  };
  return &descriptor;
}

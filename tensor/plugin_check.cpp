#include "tensor/plugin_check.h"

#include <fmt/format.h>
#include <torch/utils.h>
#include <ranges>
#include <set>

#include "corpus/locate.h"
#include "engine/cpu_searcher.h"
#include "grammar/brackets.h"
#include "io/suggestions.h"
#include "tensor/loss.h"
#include "tensor/state_dict.h"

namespace espalier {
namespace {

constexpr const char* trial_ontology = R"(
  values level { "high" "low" }
  values thing { "door" "windows" }
  domain home "things in the house" {
    intent open "open something" { thing: thing | span  count: @number  room: span repeated }
    intent sleep
  }
  domain music { intent play { genre: span  volume: level } }
)";

/// The first is the shortest, and the last the longest.
constexpr std::pair<const char*, const char*> trial_rows[] = {
    {"goodnight", "{ home [ sleep ] }"},
    {"open the door", "{ home [ open ( thing = door ) ] }"},
    {"blast 南京 jazz", "{ music [ play ( genre = 南京 jazz ) ( volume = high ) ] }"},
    {"who built it?", "{ }"},
    {"open the 2 windows in the hall and the study, then play some folk",
     "{ home [ open ( thing = windows ) ( room = hall ) ( room = study ) ] } "
     "{ music [ play ( genre = folk ) ] }"},
};

/// What an encoder gives for one text of a batch, without padding.
using Outputs = std::vector<torch::Tensor>;

/// An encoder with random weights, and the rows to try it on.
class Trial {
 public:
  Trial(const Registry& registry, const Plugin& plugin, Options options)
      : registry_(registry),
        info_{.plugin = plugin.name,
              .weights_version = plugin.weights_version,
              .options = std::move(options),
              .ontology = Ontology::parse(trial_ontology),
              .values = {"high"}},
        grammar_(Inventory(info_.ontology, info_.values), info_.ontology) {
    add_examples();
    info_.label_counts = label_counts(pointers_to(examples_), grammar_.inventory());
    model_ = make_model(1);
    show_labels(*model_, pointers_to(examples_), grammar_);
    // Weights that start at zero would hide what depends on them.
    const torch::NoGradGuard no_gradients;
    for (const torch::Tensor& weight : model_->parameters()) {
      weight.add_(torch::randn_like(weight), 0.05);
    }
  }

  void outputs() const { outputs_of(*model_, all_texts()); }

  void gradients() const {
    model_->train();
    const Batch batch = pointers_to(examples_);
    model_->backward(summed_loss(*model_, batch, grammar_, {}));
    model_->eval();
    bool reached = false;
    for (const auto& entry : model_->named_parameters()) {
      if (const torch::Tensor& gradient = entry.value().grad();
          gradient.defined() && entry.key().starts_with("encoder.")) {
        if (!gradient.isfinite().all().item<bool>()) {
          throw Error(fmt::format("the gradient of {} is not finite", entry.key()));
        }
        reached |= gradient.any().item<bool>();
      }
    }
    if (!reached) {
      throw Error("no gradient reaches a registered parameter, so it cannot learn");
    }
  }

  void repeatability() const {
    expect_same(outputs_of(*model_, all_texts()), outputs_of(*model_, all_texts()),
                "from one call to the next; is dropout on in eval() mode?");
  }

  void padding() const {
    const std::vector<MatchedText> texts = all_texts();
    for (const MatchedText& text : std::span(texts).first(3)) {
      constexpr const char* when =
          "beside a longer text; is padding masked, and each text kept to itself?";
      const Outputs alone = outputs_of(*model_, {text});
      expect_same(alone, outputs_of(*model_, {text, texts.back()}), when);
      expect_same(alone, outputs_of(*model_, {texts.back(), text}, 1), when);
    }
  }

  void saving() const {
    expect_same(outputs_of(*model_, all_texts()), outputs_of(*reloaded(), all_texts()),
                "after saving and loading; is every tensor a registered parameter or buffer?");
  }

  void tuning() const {
    const std::unique_ptr<Model> tuned = reloaded();
    layers::tune(*tuned);
    expect_same(outputs_of(*reloaded(), all_texts()), outputs_of(*tuned, all_texts()),
                "once espalier::layers run on the tuned kernels");
  }

  void native_entry_point() const {
    const StoredTensors stored = store(state_of(*model_));
    const Plugin& plugin = registry_.find(info_.plugin);
    const native::Weights weights = view_weights(stored, Precision::fp32);
    const CheckedEncoder encoder(info_, plugin, weights);
    if (encoder.is_tagger() != model_->is_tagger() ||
        (encoder.is_tagger() && (encoder.labels().spans() != model_->labels().spans() ||
                                 encoder.labels().utterances() != model_->labels().utterances()))) {
      throw Error("the two entry points make encoders of other kinds, or with other labels");
    }
    const std::vector<MatchedText> texts = all_texts();
    for (int row = 0; row < std::ssize(texts); ++row) {
      expect_same(outputs_of(*model_, texts, row), outputs_of(encoder, texts, row),
                  "from the libtorch entry point to the native one");
    }
    // Only with the decoder have all the weights been read.
    const CpuSearcher whole(CheckedEncoder(info_, plugin, weights), info_, plugin, weights);
    weights.check_all_read();
  }

 private:
  /// Also gives the model their words.
  void add_examples() {
    std::set<std::string> words;
    std::vector<Problem> none;
    for (int copy = 0; copy < 8; ++copy) {  // Some encoders leave out rare labels.
      for (const auto& [text, frame] : trial_rows) {
        const Utterance utterance(text);
        const Record row = locate({text, parse_brackets(frame)}, grammar_, none);
        examples_.push_back(
            {utterance, walk_of(row.frame, grammar_, utterance, grammar_.rules().match(utterance)),
             std::vector(utterance.size(), 1)});
        for (int at = 0; at < utterance.size(); ++at) {
          words.emplace(utterance.folded({at, at}));
        }
      }
    }
    info_.words.assign(words.begin(), words.end());
  }

  std::unique_ptr<Model> make_model(std::uint64_t seed) const {
    torch::manual_seed(seed);
    auto model = std::make_unique<Model>(info_, registry_);
    model->eval();
    return model;
  }

  std::unique_ptr<Model> reloaded() const {
    std::unique_ptr<Model> model = make_model(2);
    restore(store(state_of(*model_)), state_of(*model));
    return model;
  }

  std::vector<MatchedText> all_texts() const {
    std::vector<MatchedText> texts;
    for (const Example* example :
         pointers_to(examples_) | std::views::take(std::size(trial_rows))) {
      texts.push_back(
          {&example->utterance, grammar_.evidence(grammar_.rules().match(example->utterance))});
    }
    return texts;
  }

  static Outputs outputs_of(const Model& model, const std::vector<MatchedText>& texts,
                            int row = 0) {
    const torch::InferenceMode no_gradients;
    TokenBatch batch = model.tokenize(texts);
    const int length = texts[row].utterance->size();
    if (model.is_tagger()) {
      const Labelling scores = model.label(std::move(batch), model.prepare());
      return {scores.tags[row].slice(0, 0, length), scores.utterance[row]};
    }
    const Memory memory = model.encode(batch, model.prepare());
    return {memory.tokens[row].slice(0, 0, length),
            memory.items.dim() == 2 ? memory.items : memory.items[row]};
  }

  static Outputs outputs_of(const CheckedEncoder& encoder, const std::vector<MatchedText>& texts,
                            int row) {
    const auto tensor_of = [](native::Matrix x) {
      return torch::from_blob(x.data, {x.rows, x.columns}, {x.stride, 1}).clone();
    };
    const native::TokenBatch batch = encoder.tokenize(texts);
    if (encoder.is_tagger()) {
      const native::Labelling scores = encoder.label(batch);
      return {tensor_of(scores.tags.row_block(batch.texts[row])), tensor_of(scores.utterance)[row]};
    }
    const native::Memory memory = encoder.encode(batch);
    return {tensor_of(memory.tokens.row_block(batch.texts[row])),
            memory.items.rows == 0 ? tensor_of(encoder.shared_items())
                                   : tensor_of(memory.items).chunk(std::ssize(texts))[row]};
  }

  static void expect_same(const Outputs& one, const Outputs& other, const char* when) {
    for (std::size_t index = 0; index < one.size(); ++index) {
      if (!torch::allclose(one[index], other[index], /*rtol=*/1e-3, /*atol=*/1e-3)) {
        const auto most = (one[index] - other[index]).abs().max().item<float>();
        throw Error(fmt::format("a text's outputs change by up to {:.2g} {}", most, when));
      }
    }
  }

  const Registry& registry_;
  ModelInfo info_;
  Grammar grammar_;
  std::vector<Example> examples_;
  std::unique_ptr<Model> model_;
};

void check_preset(const Registry& registry, const Plugin& plugin, const std::string& preset,
                  PresetOptions options_of, std::vector<Finding>& findings) {
  const auto keeps = [&](const char* clause, const auto& check) {
    Finding& finding = findings.emplace_back(preset, clause);
    try {
      check();
    } catch (const Error& error) {
      finding.fault = error.what();
    } catch (const c10::Error& error) {
      finding.fault = error.what_without_backtrace();
    }
    return finding.fault.empty();
  };
  std::unique_ptr<Trial> trial;
  if (!keeps(
          "creation",
          [&] { trial = std::make_unique<Trial>(registry, plugin, options_of(plugin, preset)); }) ||
      !keeps("shapes and finite outputs", [&] { trial->outputs(); })) {
    return;
  }
  keeps("gradients", [&] { trial->gradients(); });
  if (keeps("repeatability", [&] { trial->repeatability(); })) {
    keeps("independence from padding", [&] { trial->padding(); });
    if (keeps("save and load", [&] { trial->saving(); })) {
      keeps("tuned layers", [&] { trial->tuning(); });
      if (plugin.create_native != nullptr) {
        keeps("native entry point", [&] { trial->native_entry_point(); });
      }
    }
  }
}

}  // namespace

std::vector<Finding> check_plugin(const std::filesystem::path& library, PresetOptions options_of) {
  const Registry registry = Registry::of_one(library);
  const Plugin& plugin = registry.plugins().front();
  std::vector<Finding> findings;
  for (const std::string& preset :
       plugin.presets.empty() ? std::vector<std::string>(1) : names_of(plugin.presets)) {
    check_preset(registry, plugin, preset, options_of, findings);
  }
  return findings;
}

}  // namespace espalier

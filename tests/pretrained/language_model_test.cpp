// Against what `transformers` made of the checkpoints that make_fixtures.py wrote.

#include "pretrained/torch/language_model.h"

#include <gmock/gmock.h>

#include "io/file.h"
#include "pretrained/hugging_face.h"
#include "pretrained/native_model.h"
#include "records/record_json.h"
#include "support/files.h"
#include "tensor/padding.h"
#include "tensor/state_dict.h"
#include "training/pretrained_source.h"

namespace espalier::test {
namespace {

class Checkpoints : public testing::TestWithParam<std::string> {
 protected:
  Checkpoints() {
    load_pretrained(folder, spec, *model);
    model->eval();
  }

  torch::Tensor vectors_of(const std::vector<std::vector<TokenText>>& texts) {
    const auto longest = std::ranges::max(texts, {}, &std::vector<TokenText>::size).size();
    return model->forward(
        {.ids = torch::zeros({std::ssize(texts), static_cast<int>(longest)}), .tokens = texts});
  }

  torch::NoGradGuard no_gradients;
  std::filesystem::path folder = source_file("tests/pretrained/" + GetParam());
  pretrained::Spec spec = pretrained::read_spec(folder);
  pretrained::LanguageModel model{spec, 0.1};
};

TEST_P(Checkpoints, GiveTheIdsAndStatesThatTransformersDoesTunedOrNot) {
  // Through the form that a model file keeps it in.
  const auto tokenizer = make_tokenizer(pretrained::Spec::parse(spec.print()).tokenizer);
  const Json cases = Json::parse(read_file(folder / "expected.json"));
  ASSERT_EQ(cases.size(), 3);
  for (const bool tuned : {false, true}) {
    if (tuned) {
      layers::tune(*model);
    }
    for (const Json& expected : cases) {
      std::vector ids = {spec.tokenizer.first};
      std::ranges::transform(tokenizer->split(expected["text"].get<std::string>()),
                             std::back_inserter(ids), &pretrained::Subword::id);
      ids.push_back(spec.tokenizer.last);
      ASSERT_EQ(Json(ids), expected["ids"]);
      const auto states =
          model->states({ids.begin(), ids.end()}, native::equal_segments(1, std::ssize(ids)));
      EXPECT_TRUE(states.flatten().allclose(
          torch::tensor(expected["states"].get<std::vector<float>>()), 0, 1e-4));
    }
  }
}

TEST_P(Checkpoints, GiveATextTheSameVectorsBesideOneOfManyWindows) {
  const std::vector<TokenText> brief = {{"open", false}, {"the", true}, {"shed", true}};
  const std::vector<TokenText> endless(200, {"garden", true});
  const auto together = vectors_of({endless, brief});
  EXPECT_TRUE(together[1].slice(0, 0, 3).allclose(vectors_of({brief})[0], 0, 1e-4));
  EXPECT_GT(together[0].abs().sum(1).min().item<float>(), 0) << "a token was left unread";
}

TEST_P(Checkpoints, GiveTheSameVectorsWithoutLibtorch) {
  // The second text takes many windows, and the third has a token that has no subword.
  native::TokenBatch batch{.texts = {{0, 2}, {2, 200}, {202, 2}},
                           .ids = std::vector<int>(204),
                           .tokens = std::vector<TokenText>(204, {"garden", true})};
  batch.tokens[1] = {"unopenable", false};
  batch.tokens[202] = {"\u200B", true};
  const StoredTensors stored = store(state_of(*model));
  const native::Tensor found =
      pretrained::NativeLanguageModel(spec, view_weights(stored, Precision::fp32))(batch);
  const native::Tensor expected = unpad(model->forward(pad(batch)), batch.texts);
  ASSERT_EQ(found.rows, expected.rows);
  for (int row = 0; row < found.rows; ++row) {
    EXPECT_THAT(found[row], testing::Pointwise(testing::FloatNear(1e-4), expected[row])) << row;
  }
}

INSTANTIATE_TEST_SUITE_P(, Checkpoints,
                         testing::Values("bert", "distilbert", "electra", "roberta", "xlm_roberta"),
                         [](const auto& kind) { return kind.param; });

}  // namespace
}  // namespace espalier::test

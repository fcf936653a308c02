// For each line of standard input, a pretrained model's ids and last hidden states, as JSON.
// pretrained.py compares them with those of `transformers`.

#include <iostream>
#include <nlohmann/json.hpp>

#include "pretrained/hugging_face.h"
#include "pretrained/native_model.h"
#include "pretrained/torch/language_model.h"
#include "tensor/state_dict.h"
#include "training/pretrained_source.h"

int main(int count, char** arguments) try {
  using namespace espalier;
  if (count != 3) {
    throw Error("usage: bench_states FOLDER LINES_WITH_STATES");
  }
  const pretrained::Spec spec = pretrained::read_spec(arguments[1]);
  const auto tokenizer = pretrained::make_tokenizer(spec.tokenizer);
  pretrained::LanguageModel model(spec, 0);
  load_pretrained(arguments[1], spec, *model);
  const StoredTensors weights = store(state_of(*model));
  const pretrained::NativeLanguageModel runtime(spec, view_weights(weights, Precision::fp32));

  int with_states = std::stoi(arguments[2]);
  for (std::string text; std::getline(std::cin, text);) {
    std::vector ids = {spec.tokenizer.first};
    std::ranges::transform(tokenizer->split(text), std::back_inserter(ids),
                           &pretrained::Subword::id);
    ids.push_back(spec.tokenizer.last);
    nlohmann::json line = {{"ids", ids}};
    if (with_states-- > 0) {
      const auto states = runtime.states(std::vector<int>(ids.begin(), ids.end()),
                                         native::equal_segments(1, std::ssize(ids)));
      line["states"] = states.reshaped(states.rows * states.columns)[0];
    }
    std::cout << line << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}

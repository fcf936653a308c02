// For each line of standard input, a pretrained model's ids and last hidden states, as JSON.
// pretrained.py compares them with those of `transformers`.

#include <torch/utils.h>
#include <iostream>
#include <nlohmann/json.hpp>

#include "pretrained/hugging_face.h"
#include "training/first_weights.h"

int main(int count, char** arguments) try {
  using namespace espalier;
  if (count != 3) {
    throw Error("usage: bench_states FOLDER LINES_WITH_STATES");
  }
  const pretrained::Spec spec = pretrained::read_spec(arguments[1]);
  const auto tokenizer = pretrained::make_tokenizer(spec.tokenizer);
  pretrained::LanguageModel model(spec, 0);
  load_pretrained(arguments[1], spec, *model);
  model->eval();
  layers::tune(*model, Precision::fp32);

  const torch::NoGradGuard no_gradients;
  int with_states = std::stoi(arguments[2]);
  for (std::string text; std::getline(std::cin, text);) {
    std::vector ids = {spec.tokenizer.first};
    std::ranges::transform(tokenizer->split(text), std::back_inserter(ids),
                           &pretrained::Subword::id);
    ids.push_back(spec.tokenizer.last);
    nlohmann::json line = {{"ids", ids}};
    if (with_states-- > 0) {
      const auto states =
          model->states(torch::tensor(ids).unsqueeze(0), torch::full({1}, std::ssize(ids)));
      line["states"] = std::span(states.const_data_ptr<float>(), states.numel());
    }
    std::cout << line << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}

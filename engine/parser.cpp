#include "espalier/parser.h"

#include "engine/choices.h"
#include "engine/inference.h"
#include "plugins/installation.h"

namespace espalier {

Parser::Parser(const std::filesystem::path& model, const ParserOptions& options) {
  const TensorFile file = TensorFile::load(model_path(model));
  inference_ = std::make_shared<Inference>(
      Inference::on_device(ModelInfo::read(file), file.tensors, options));
}

Parser Parser::with(const RequestOptions& options) const {
  Parser changed = *this;
  changed.inference_ = std::make_shared<Inference>(inference_->with(options));
  return changed;
}

Parse Parser::parse(const std::string& text) const {
  Outcome outcome = std::move(parse_batch({&text, 1}).front());
  if (const auto* error = std::get_if<InputError>(&outcome)) {
    throw *error;
  }
  return std::get<Parse>(std::move(outcome));
}

std::vector<Outcome> Parser::parse_batch(std::span<const std::string> texts) const {
  return inference_->parse(texts);
}

const Ontology& Parser::ontology() const {
  return inference_->ontology();
}

std::filesystem::path Parser::bundled_model(const std::string& name) {
  return library_folder().parent_path() / "share" / "espalier" / (name + ".safetensors");
}

}  // namespace espalier

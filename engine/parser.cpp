#include "espalier/parser.h"

#include "engine/engine.h"
#include "plugins/installation.h"

namespace espalier {

Parser::Parser(const std::filesystem::path& model, const ParserOptions& options)
    : engine_(std::make_shared<Engine>(Engine::load(model, options))) {}

Parser Parser::with(const RequestOptions& options) const {
  Parser changed = *this;
  changed.engine_ = std::make_shared<Engine>(engine_->with(options));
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
  return engine_->parse(requests_for(texts));
}

std::vector<Outcome> Parser::parse_batch(std::span<const Request> requests) const {
  return engine_->parse(requests);
}

const Ontology& Parser::ontology() const {
  return engine_->ontology();
}

std::filesystem::path Parser::bundled_model(const std::string& name) {
  return library_folder().parent_path() / "share" / "espalier" / (name + ".safetensors");
}

}  // namespace espalier

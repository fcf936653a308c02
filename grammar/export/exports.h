#pragma once

#include <string>
#include <vector>

#include "espalier/ontology.h"

// An ontology in notations that can hold a language model to it. Each takes every frame that a
// Parser can give. docs/validation.md says what else each takes. The ontology must be enforceable.
namespace espalier {

struct Export {
  std::string text;
  /// The patterns that could not be carried over. Their slots take any text.
  std::vector<std::string> lost_patterns;
};

/// A record, in JSON Schema 2020-12.
Export to_json_schema(const Ontology& ontology);

/// An array with a function for each intent, as OpenAI's Chat Completions takes strict tools.
Export to_tools(const Ontology& ontology);

/// A line of bracket notation, in llama.cpp's GBNF.
Export to_gbnf(const Ontology& ontology);

}  // namespace espalier

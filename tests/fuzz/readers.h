#pragma once

#include <string_view>

// Each gives `bytes` to one family of readers, and what they make of it to whatever comes next. An
// Error is a sound refusal, and is swallowed. Anything else is a finding, and is thrown on.
namespace espalier::test {

void fuzz_ontology(std::string_view bytes);
void fuzz_brackets(std::string_view bytes);
void fuzz_data(std::string_view bytes);
void fuzz_model(std::string_view bytes);

}  // namespace espalier::test

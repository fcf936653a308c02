#pragma once

#include <functional>
#include <random>
#include <string>
#include <vector>

#include "augment/text_builder.h"
#include "espalier/ontology.h"
#include "ontology/template.h"

namespace espalier {

/// Adds `rules`, whose templates must be well formed, to those in `compiled`, or replaces them.
void compile_rules(const std::vector<TemplateRule>& rules, TemplateRules& compiled);

/// Draws one of a template's sentences. Each alternative of a choice is as likely as the others.
class Expansion {
 public:
  /// Writes what a slot, a list or an implied value stands for. It may call `expand`.
  using Fill = std::function<void(const Template&, Expansion&)>;

  /// The references must outlive it.
  Expansion(const TemplateRules& rules, std::mt19937_64& random, Fill fill = {})
      : rules_(rules), random_(random), fill_(std::move(fill)) {}

  /// Adds it to `out`. Throws Error if it has thousands of parts.
  void expand(const Template& sentence);

  /// The same, with another `fill` for as long as that takes.
  void expand(const Template& sentence, const Fill& fill);

  TextBuilder out;

 private:
  const TemplateRules& rules_;
  std::mt19937_64& random_;
  Fill fill_;
  const Fill* other_fill_ = nullptr;
  int parts_ = 0;
};

/// A word that no vocabulary has.
std::string made_up_word(std::mt19937_64& random);

}  // namespace espalier

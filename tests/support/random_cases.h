#pragma once

#include <random>
#include <string>
#include <vector>

#include "espalier/frame.h"
#include "espalier/ontology.h"

namespace espalier::test {

/// Seeded ontologies and utterances that share their words, so that lists and patterns often match.
class RandomCases {
 public:
  /// Which types the slots may have. With any, utterances have numbers, codes and loose entries.
  enum class Values { none, all_but_times, all };

  explicit RandomCases(unsigned seed, Values values = Values::none)
      : random_(seed), values_(values) {}

  /// From 0 to `count - 1`.
  int below(std::size_t count) { return static_cast<int>(random_() % count); }
  const auto& pick(const auto& choices) { return choices[below(choices.size())]; }

  /// Up to `size` domains, intents of each and slots of each, with every kind of rule and name.
  Ontology ontology(int size = 3);

  /// The same, in which about half of the slots may hold a child, and some intents are groups.
  Ontology nested_ontology(int size = 3);

  /// About two thirds of the canonical values of `ontology`.
  std::vector<std::string> learnt_values(const Ontology& ontology);

  /// Of 1 to `words` words.
  std::string utterance(int words = 8);

  /// Never empty, and often holding what the notations must quote.
  std::string awkward_text();

 private:
  std::vector<std::string> names(int count);
  SlotSpec slot(const std::string& name, const Ontology& ontology);

  std::mt19937 random_;
  Values values_;
};

}  // namespace espalier::test

#pragma once

#include <gmock/gmock.h>

#include "corpus/induce.h"
#include "corpus/reader.h"
#include "evaluation/expressible.h"
#include "grammar/brackets.h"
#include "support/errors.h"
#include "support/files.h"

namespace espalier::test {

using testing::ElementsAre;
using testing::HasSubstr;

class Formats : public testing::Test {
 protected:
  Corpus read(const std::string& bytes, std::optional<Split> split = std::nullopt) const {
    return read_corpus({folder.write("data", bytes)}, std::nullopt, split);
  }

  static std::vector<std::string> frames_of(const Corpus& corpus) {
    std::vector<std::string> frames;
    std::ranges::transform(corpus.records, std::back_inserter(frames),
                           [](const Record& row) { return print_brackets(row.frame); });
    return frames;
  }

  static std::vector<std::string> problems_of(const Corpus& corpus) {
    std::vector<std::string> lines;
    std::ranges::transform(corpus.problems, std::back_inserter(lines), [](const Problem& problem) {
      return problem.place.substr(problem.place.rfind('/') + 1) + ": " + problem.message;
    });
    return lines;
  }

  static const std::vector<Slot>& slots_of(const Record& row) {
    return row.frame.domains.at(0).intents.at(0).slots;
  }

  /// Which every row must be valid against.
  static std::string ontology_of(const Corpus& corpus) {
    const Ontology ontology = induce(corpus.records, corpus.entities);
    for (const Record& row : corpus.records) {
      EXPECT_EQ(first_fault(row, Validator(ontology)).value_or(Violation{}).message, "");
    }
    return ontology.print();
  }

  Folder folder;
};

}  // namespace espalier::test

#pragma once

#include <filesystem>
#include <random>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ontology/template.h"
#include "records/record.h"
#include "text/utterance.h"

namespace espalier {

/// One language's wording for the rows that training makes: connectives, negations, fillers and the
/// rest. docs/speech.md lists the rules.
class Phrases {
 public:
  /// The built-in ones for `language`, a BCP 47 tag, as each of `files` changes them in turn.
  /// Throws OntologyError, with the line, and Error if a file cannot be read.
  explicit Phrases(const std::string& language = "en",
                   std::span<const std::filesystem::path> files = {});

  const std::string& language() const { return language_; }
  /// Whether there are any for the language, built in or from a file. Without them, requests are
  /// joined by punctuation alone, and no other speech is made.
  bool has_words() const { return has_words_; }

  const TemplateRules& rules() const { return rules_; }
  /// Null if there is no such rule.
  const Template* find(std::string_view rule) const;

  /// One of the sentences of `rule`, or nothing if there is no such rule.
  std::string say(std::string_view rule, std::mt19937_64& random) const;

  /// The folded tokens that the rules hold.
  std::set<std::string> words(TokenizerVersion version) const;

 private:
  void read(std::string_view text, std::string_view source);

  std::string language_;
  bool has_words_ = false;
  TemplateRules rules_;
};

/// The language that `rows` are in. It is the `declared` one, unless that is the default and most
/// of them are Chinese.
std::string language_of_rows(const std::vector<Record>& rows, const std::string& declared);

}  // namespace espalier

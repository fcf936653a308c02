#pragma once

#include <filesystem>
#include <functional>
#include <map>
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

/// The text of each file of phrases, by its language.
using PhraseFiles = std::map<std::string, std::string>;

/// Those in augment/phrases.
PhraseFiles built_in_phrases();

/// Gives what {word} stands for.
using WordSource = std::function<std::string()>;

/// One language's wording for the rows that training makes: connectives, negations, fillers and the
/// rest. docs/speech.md lists the rules.
class Phrases {
 public:
  /// The built-in ones for `language`, a BCP 47 tag, as each of `files` changes them in turn.
  /// Throws OntologyError, with the line, and Error if a file cannot be read.
  explicit Phrases(const std::string& language = "en",
                   std::span<const std::filesystem::path> files = {},
                   const PhraseFiles& built_in = built_in_phrases());

  const std::string& language() const { return language_; }
  /// Whether there are any for the language, built in or from a file. Without them, requests are
  /// joined by punctuation alone, and no other speech is made.
  bool has_words() const { return has_words_; }

  /// What the files held.
  const std::string& own_text() const { return own_text_; }

  const TemplateRules& rules() const { return rules_; }
  /// Null if there is no such rule.
  const Template* find(std::string_view rule) const;

  /// One of the sentences of `rule`, or nothing if there is no such rule. Without `any_word`,
  /// {word} is made up as {unknown} is.
  std::string say(std::string_view rule, std::mt19937_64& random,
                  const WordSource& any_word = {}) const;
  std::string say(const Template& sentence, std::mt19937_64& random,
                  const WordSource& any_word = {}) const;

  /// What parts two values of a slot. It is empty only if the slot `is_closed` to unlisted words.
  std::string list_gap(bool is_last, bool is_closed, std::mt19937_64& random) const;

  /// All that a list of words can say. Empty if there is no such rule. Throws Error if the rule is
  /// no plain list.
  std::vector<std::string> list(std::string_view rule) const;

  /// The folded tokens that a model is to learn: those of all rules but the open classes, such as
  /// `noun`. Those words stand for any of their class, and might be a user's values.
  std::set<std::string> words() const;

 private:
  void read(std::string_view text, std::string_view source);

  std::string language_;
  bool has_words_ = false;
  TemplateRules rules_;
  std::string own_text_;
};

/// The language that `ontology` declares, unless that is the default and most of its templates and
/// of `rows` are Chinese.
std::string language_of(const Ontology& ontology, const std::vector<Record>& rows);

}  // namespace espalier

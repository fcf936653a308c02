#include "training/augment/phrases.h"

#include <fmt/format.h>
#include <unicode/uscript.h>
#include <algorithm>
#include <array>

#include "built_in_phrases.h"
#include "io/file.h"
#include "io/icu_status.h"
#include "io/limits.h"
#include "io/quoting.h"
#include "io/suggestions.h"
#include "io/unicode.h"
#include "ontology/fault.h"
#include "ontology/template_check.h"
#include "ontology/value_types.h"
#include "training/augment/expand.h"

namespace espalier {
namespace {

/// What may stand in braces. Each rule is given some of them.
const std::vector<std::string> placeholders = {"after",     "after_first_word",
                                               "before",    "before_last_word",
                                               "echo",      "end",
                                               "first",     "first_word",
                                               "last_word", "number",
                                               "object",    "other",
                                               "request",   "second",
                                               "start",     "third",
                                               "unknown",   "value"};

void check_placeholders(const Template& sentence, std::size_t at) {
  sentence.for_each([&](const Template& part) {
    const bool braced = part.kind == Template::Kind::slot || part.kind == Template::Kind::implied;
    if (braced && std::ranges::count(placeholders, part.name) == 0) {
      throw syntax::Fault{at, fmt::format("there is no placeholder {}{}", quote(part.name),
                                          suggestion(part.name, placeholders))};
    }
  });
}

bool has_script(std::string_view text, UScriptCode script) {
  for (std::size_t at = 0; at < text.size();) {
    if (IcuStatus status; uscript_getScript(next_code_point(text, at), status) == script) {
      return true;
    }
  }
  return false;
}

}  // namespace

Phrases::Phrases(const std::string& language, std::span<const std::filesystem::path> files)
    : language_(language), has_words_(!files.empty()) {
  const std::string base = base_language(language);
  for (const auto& [name, text] : built_in_phrases) {
    if (name == "any" || name == base) {
      read(text, name);
      has_words_ |= name == base;
    }
  }
  for (const std::filesystem::path& file : files) {
    read(read_file(file, Limits::document_bytes), file.string());
  }
}

void Phrases::read(std::string_view text, std::string_view source) try {
  const syntax::File file = syntax::parse(text);
  if (!file.lists.empty() || !file.domains.empty() || !file.out_of_scope.empty()) {
    throw syntax::Fault{0, "a file of phrases has only rules"};
  }
  const std::vector<ValueList> no_lists;
  const TemplateChecker checked(file.rules, no_lists, rules_);
  for (const auto& [name, adds, words] : file.rules) {
    Template& choice = rules_[name.text];
    choice = adds ? choice : Template{Template::Kind::choice};
    for (const syntax::Word& word : words) {
      check_placeholders(choice.parts.emplace_back(read_template(word)), word.at);
    }
  }
} catch (const syntax::Fault& fault) {
  throw OntologyError(describe(fault, text, source));
}

const Template* Phrases::find(std::string_view rule) const {
  const auto found = rules_.find(rule);
  return found == rules_.end() ? nullptr : &found->second;
}

std::string Phrases::say(std::string_view rule, std::mt19937_64& random) const {
  Expansion expansion(rules_, random,
                      [&](const Template&, Expansion& own) { own.out.add(made_up_word(random)); });
  if (const Template* sentence = find(rule)) {
    expansion.expand(*sentence);
  }
  return expansion.out.text();
}

std::set<std::string> Phrases::words(TokenizerVersion version) const {
  std::set<std::string> all;
  for (const auto& [name, choice] : rules_) {
    choice.for_each([&](const Template& part) {
      const Utterance text(part.kind == Template::Kind::text ? part.name : "", version);
      for (int at = 0; at < text.size(); ++at) {
        all.emplace(text.folded({at, at}));
      }
    });
  }
  return all;
}

std::string language_of_rows(const std::vector<Record>& rows, const std::string& declared) {
  const auto is_chinese = [](const Record& row) {
    return has_script(row.input, USCRIPT_HAN) && !has_script(row.input, USCRIPT_HIRAGANA);
  };
  return declared == Ontology().language &&
                 2 * std::ranges::count_if(rows, is_chinese) > std::ssize(rows)
             ? "zh"
             : declared;
}

}  // namespace espalier

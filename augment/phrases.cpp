#include "augment/phrases.h"

#include <fmt/format.h>
#include <unicode/uscript.h>
#include <algorithm>
#include <ranges>

#include "augment/expand.h"
#include "built_in_phrases.h"
#include "io/file.h"
#include "io/icu_status.h"
#include "io/limits.h"
#include "io/quoting.h"
#include "io/strings.h"
#include "io/suggestions.h"
#include "io/unicode.h"
#include "ontology/fault.h"
#include "ontology/narrow.h"
#include "ontology/template_check.h"
#include "ontology/value_types.h"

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
                                               "unknown",   "value",
                                               "word",      "condition",
                                               "delay"};

void check_placeholders(const Template& sentence, std::size_t at) {
  sentence.for_each([&](const Template& part) {
    const bool braced = part.kind == Template::Kind::slot || part.kind == Template::Kind::implied;
    if (braced && std::ranges::count(placeholders, part.name) == 0) {
      throw syntax::Fault{at, fmt::format("there is no placeholder {}{}", quote(part.name),
                                          suggestion(part.name, placeholders))};
    }
  });
}

/// The rules that training asks for.
constexpr std::string_view entry_rules =
    "easily_lost last_list_gap list_gap misheard_as "
    "any_connective article aside call cancellation chatter closing_mark condition condition_word "
    "conjunction connective contrast courtesy denial dictation disfluency duration exception "
    "exception_to_all exclusion if_clause lead_in message_word negation neutral now_and_later "
    "percent pronoun question question_end question_start quotation repair repeated_value reported "
    "request_correction salutation shared_object shared_verb shared_verb_of_three sign_off "
    "small_talk statement_start time time_word universal value_correction verb_correction without";

constexpr std::array open_classes = {"easily_lost", "misheard_as", "adjective", "noun",      "verb",
                                     "verb_ed",     "verb_ing",    "verb_s",    "first_name"};

/// A rule that nothing uses is most likely a misspelt one. Those that are `known` need no use.
void check_all_used(const std::vector<syntax::Rule>& written, const TemplateRules& rules,
                    std::vector<std::string> known) {
  const std::vector<std::string_view> entries = split(entry_rules, ' ');
  known.insert(known.end(), entries.begin(), entries.end());
  for (const auto& [name, choice] : rules) {
    choice.for_each([&](const Template& part) {
      if (part.kind == Template::Kind::rule) {
        known.push_back(part.name);
      }
    });
  }
  for (const syntax::Rule& rule : written) {
    if (const auto& [name, form, at] = rule.name; std::ranges::count(known, name) == 0) {
      throw syntax::Fault{
          at, fmt::format("nothing uses a rule {}{}", quote(name), suggestion(name, known))};
    }
  }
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

PhraseFiles built_in_phrases() {
  return {phrase_files.begin(), phrase_files.end()};
}

Phrases::Phrases(const std::string& language, std::span<const std::filesystem::path> files,
                 const PhraseFiles& built_in)
    : language_(language), has_words_(!files.empty()) {
  // The file "any" serves every language.
  for (const std::string& wanted : {std::string("any"), base_language(language)}) {
    if (const auto file = built_in.find(wanted); file != built_in.end()) {
      read(file->second, wanted);
      has_words_ |= wanted != "any";
    }
  }
  for (const std::filesystem::path& file : files) {
    const std::string text = read_file(file, Limits::document_bytes);
    read(text, file.string());
    own_text_ += text;
  }
}

void Phrases::read(std::string_view text, std::string_view source) try {
  const syntax::File file = syntax::parse(text);
  if (!file.lists.empty() || !file.domains.empty() || !file.out_of_scope.empty()) {
    throw syntax::Fault{0, "a file of phrases has only rules"};
  }
  const auto inherited = std::views::keys(rules_);
  std::vector<std::string> known(inherited.begin(), inherited.end());
  const Ontology nothing_to_name;
  const TemplateChecker checked(file.rules, nothing_to_name, rules_);
  for (const auto& [name, adds, words] : file.rules) {
    Template& choice = rules_[name.text];
    choice = adds ? choice : Template{Template::Kind::choice};
    for (const syntax::Word& word : words) {
      check_placeholders(choice.parts.emplace_back(read_template(word)), word.at);
    }
  }
  check_all_used(file.rules, rules_, std::move(known));
} catch (const syntax::Fault& fault) {
  throw OntologyError(describe(fault, text, source));
}

const Template* Phrases::find(std::string_view rule) const {
  const auto found = rules_.find(rule);
  return found == rules_.end() ? nullptr : &found->second;
}

std::string Phrases::say(std::string_view rule, std::mt19937_64& random,
                         const WordSource& any_word) const {
  const Template* sentence = find(rule);
  return sentence == nullptr ? "" : say(*sentence, random, any_word);
}

std::string Phrases::say(const Template& sentence, std::mt19937_64& random,
                         const WordSource& any_word) const {
  Expansion expansion(rules_, random, [&](const Template& part, Expansion& own) {
    own.out.add(part.name == "word" && any_word ? any_word() : made_up_word(random));
  });
  expansion.expand(sentence);
  return expansion.out.text();
}

std::string Phrases::list_gap(bool is_last, bool is_closed, std::mt19937_64& random) const {
  const std::string gap = say(is_last ? "last_list_gap" : "list_gap", random);
  return gap.empty() && !is_closed ? "," : gap;
}

std::vector<std::string> Phrases::list(std::string_view rule) const try {
  const Template* entries = find(rule);
  std::vector<std::string> all;
  for (const std::string& entry :
       entries == nullptr ? std::vector<std::string>() : all_expansions(*entries, rules_)) {
    TextBuilder tidy;
    tidy.add(entry);
    all.push_back(tidy.text());
  }
  return all;
} catch (const Error& error) {
  throw Error(fmt::format("the phrases' rule {}: {}", quote(rule), error.what()));
}

std::set<std::string> Phrases::words() const {
  std::set<std::string> all;
  for (const auto& [name, choice] : rules_) {
    if (std::ranges::count(open_classes, name) > 0) {
      continue;
    }
    choice.for_each([&](const Template& part) {
      const Utterance text(part.kind == Template::Kind::text ? part.name : "");
      for (int at = 0; at < text.size(); ++at) {
        all.emplace(text.folded({at, at}));
      }
    });
  }
  return all;
}

std::string language_of(const Ontology& ontology, const std::vector<Record>& rows) {
  int lead_of_chinese = 0;
  const auto count = [&](const std::string& text) {
    lead_of_chinese +=
        has_script(text, USCRIPT_HAN) && !has_script(text, USCRIPT_HIRAGANA) ? 1 : -1;
  };
  std::ranges::for_each(rows, count, &Record::input);
  for (const IntentSpec& intent : every_intent(ontology)) {
    std::ranges::for_each(intent.templates, count);
  }
  return ontology.language == Ontology().language && lead_of_chinese > 0 ? "zh" : ontology.language;
}

}  // namespace espalier
